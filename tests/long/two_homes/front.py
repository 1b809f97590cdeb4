"""A TLS front for WebSocket servers, as the public operators have one. It is Debian's nginx."""

_FRONT = """
daemon off; master_process off; user root; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    proxy_http_version 1.1;
    proxy_set_header Host $host;
    proxy_set_header Upgrade $http_upgrade;
    proxy_set_header Connection upgrade;
    proxy_set_header X-Real-IP $remote_addr;
    proxy_set_header X-Real-Port $remote_port;
    {sites}
}}
"""
_SITE = """
server {{
    {listen}
    ssl_certificate {name}.pem; ssl_certificate_key {name}.pem;
    location / {{ proxy_pass http://127.0.0.1:{port}; }}
}}
"""


def front_command(folder, authority, sites):
    """The command that serves `sites`, each a name, its `ADDRESS:PORT`s and the loopback port behind it.

    `authority`, a `trustme.CA`, signs their certificates. Run it as a network namespace's root.
    """
    blocks = []
    for name, addresses, port in sites:
        authority.issue_cert(name).private_key_and_cert_chain_pem.write_to_path(folder / f"{name}.pem")
        listen = " ".join(f"listen {address} ssl;" for address in addresses)
        blocks.append(_SITE.format(listen=listen, name=name, port=port))
    (folder / "nginx.conf").write_text(_FRONT.format(sites="".join(blocks)))
    return ["nginx", "-e", "stderr", "-p", str(folder), "-c", "nginx.conf"]
