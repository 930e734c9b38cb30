format: 1
name: "@NAME@"
summary: Looks each byte of a secret key up in a table.
# `--victim` runs these, beside timing and trace.
attacks: [prime-probe-l1]
build:
  sources: [victim.c]
  # To test a function of your own, call it from victim.c and say where it is:
  # checkout: {path: ../../.., sources: [src/cipher.c], include: [src]}
