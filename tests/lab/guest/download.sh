# SPDX-License-Identifier: MIT
# Fetches the packages that dpkg itself needs into first/, and the others into then/.
mkdir -p lists/partial /run/out/{first,then}/partial /run/out/upgrade
grep '^deb ' /etc/apt/sources.list | grep -v backports | sed "s/ $OURS/ $SUITE/" > sources.list
cat > apt.conf <<END
APT::Architecture "$ARCH"; APT::Architectures "$ARCH";
Dir::Etc::SourceList "$PWD/sources.list"; Dir::State::Lists "$PWD/lists";
Dir::State::status "/dev/null"; Dir::Cache "$PWD";
END
export APT_CONFIG=$PWD/apt.conf
apt-get update --error-on=any

kernel=linux-image-$FLAVOUR
if [ "$BEHIND" = 1 ]; then
    apt-cache pkgnames linux-image- | grep -xE "linux-image-[0-9.]+-[0-9]+-$FLAVOUR" | sort -V > kernels
    kernel=$(tail -n 2 kernels | head -n 1)
    (cd /run/out/upgrade && apt-get download "$(tail -n 1 /run/work/kernels)")
fi
first=('?essential' apt mawk fakeroot usr-is-merged)
apt-get -y --download-only -o Dir::Cache::Archives=/run/out/first install "${first[@]}"
apt-get -y --download-only -o Dir::Cache::Archives=/run/out/then install "${first[@]}" "$kernel" "$@"
for deb in /run/out/first/*.deb; do rm -f "/run/out/then/${deb##*/}"; done
