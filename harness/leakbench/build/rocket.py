# SPDX-License-Identifier: MIT
"""Rocket's tile as Verilog, elaborated from Rocket Chip's published package."""

from collections.abc import Sequence
from pathlib import Path

from leakbench import paths
from leakbench.build.recipe import AUTHORITIES, Recipe

VERSION = "1.2.6"
_SUMS = """\
70c7437c3aacf02f788fce5d2beba1a53f279494fa7bf0b0ac1a762bd575f1af  rocketchip_2.12-1.2.6-sources.jar
d8f77b0546971c17a99139fc63779c008c14b9437cf2a8ddb029aa55c74a1a39  rocketchip_2.12-1.2.6.jar
"""
# Short runs of Java end sooner without its optimising compiler.
_JAVA = "java -Xss16m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def _core() -> Path:
    return paths.shipped() / "platforms" / "rtl" / "core"


def fase() -> Path:
    return paths.shipped() / "defenses" / "hardware" / "fase" / "rocket" / "fase.patch"


def package() -> Recipe:
    script = f"""cp /run/in/pom.xml .
openssl pkcs12 -export -nokeys -in {AUTHORITIES} -jdktrust anyExtendedKeyUsage \\
    -passout pass:public -out trusted.p12
export MAVEN_OPTS="-Djavax.net.ssl.trustStore=trusted.p12 -Djavax.net.ssl.trustStorePassword=public"
mvn --batch-mode --quiet --strict-checksums -Dmaven.repo.local=repository \\
    org.apache.maven.plugins:maven-dependency-plugin:2.8:copy-dependencies \\
    -DoutputDirectory=/run/out || {{ echo "error: Maven could not fetch Rocket Chip"; exit 1; }}
cd /run/out
sha256sum --check --quiet <<END
{_SUMS}END
echo rocketchip {VERSION} > .packages
"""
    inputs, tools = {"pom.xml": _core() / "pom.xml"}, ("maven", "openssl")
    return Recipe("rocketchip", script, inputs, tools, network=True, seconds=20, megabytes=45)


def verilog(patches: Sequence[Path]) -> Recipe:
    """Board.v. Only the files that `patches` change are compiled; the rest are the package's."""
    script = f"""mkdir sources classes
unzip -q -d sources /run/in/jars/rocketchip*-sources.jar
shopt -s nullglob
for patch in /run/in/*.patch; do patch -d sources -p1 --fuzz=0 < $patch; done
changed=$(sed -n 's|^+++ b/|sources/|p' /dev/null /run/in/*.patch | sort -u)
{_JAVA} -cp "$(printf %s: /run/in/jars/*[0-9].jar)" scala.tools.nsc.Main -usejavacp -nowarn \\
    -Xsource:2.11 -Xplugin:$(echo /run/in/jars/paradise*) -d classes /run/in/Tile.scala $changed
{_JAVA} -cp "classes:/run/in/jars/*" leakbench.Elaborate --target-dir made
cp made/*.v /run/out
"""
    inputs: dict[str, Path | Recipe] = {"jars": package(), "Tile.scala": _core() / "Tile.scala"}
    inputs |= {f"{order}.patch": patch for order, patch in enumerate(patches)}
    tools = ("default-jre-headless", "patch", "unzip")
    return Recipe("rocket-verilog", script, inputs, tools, seconds=50, megabytes=5)
