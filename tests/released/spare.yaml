format: 1
ssh: root@spare
ssh_config: ssh_config
dedicated: true
platform: intel
cpus: [2, 3]
kernel:
  source: linux
  key: signing.key
  certificate: signing.crt
tools: {spec: /opt/spec2017, mastik: /opt/mastik}
power_cycle: echo cycle the power
boot_timeout: 120
accept: [Wi-Fi, Disk passphrase]
hazards: [rowhammer]
