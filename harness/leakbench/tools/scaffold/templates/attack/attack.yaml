format: 1
name: "@NAME@"
summary: Flushes the first line of the victim's table, and times how long it takes to load.
victim: table-lookup
build: {sources: [attacker.c]}
needs: [flush]
classes: 2
channels: 1
