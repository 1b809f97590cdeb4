"""Plain connections: TCP, proxies, WebSockets, and this network."""
