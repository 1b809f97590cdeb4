"""Low-level networking: TCP, proxies, WebSockets, this computer's addresses, LAN discovery and UPnP."""
