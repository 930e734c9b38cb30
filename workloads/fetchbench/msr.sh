# SPDX-License-Identifier: MIT
# `save FOLDER` prints Intel's prefetch control register of each CPU in FOLDER, which is /dev/cpu.
# `restore FOLDER CPU=BYTES...` writes back what it printed.
set -eu
action=$1
devices=$2
shift 2
register=$((0x1a4)) # the msr driver takes the offset as the register's number

value() {
	dd if="$devices/$1/msr" bs=8 count=1 skip=$register iflag=skip_bytes 2>/dev/null | od -An -vb | tr ' ' :
}

if [ "$action" = save ]; then
	for device in "$devices"/*/msr; do
		cpu=${device%/msr}
		cpu=${cpu##*/}
		bytes=$(value "$cpu")
		# FetchBench reads before it writes, so it cannot change a register that we cannot read.
		[ -z "$bytes" ] || echo "$cpu=$bytes"
	done
else
	for saved; do
		# Under Secure Boot the register can be read, and every write is refused.
		[ "$(value "${saved%=*}")" != "${saved#*=}" ] || continue
		printf "$(echo "${saved#*=}" | tr : '\\')" |
			dd of="$devices/${saved%=*}/msr" bs=8 count=1 seek=$register \
				iflag=fullblock oflag=seek_bytes conv=notrunc status=none
	done
fi
