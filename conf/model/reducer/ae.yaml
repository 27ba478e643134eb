kind: ae
