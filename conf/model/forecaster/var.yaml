kind: var
