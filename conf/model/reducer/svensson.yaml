kind: svensson
