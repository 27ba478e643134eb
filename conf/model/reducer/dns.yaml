kind: dns
