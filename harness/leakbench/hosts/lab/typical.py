# SPDX-License-Identifier: MIT
"""A made-up host of each lab platform, for a dry run that has no real one to ask."""

import yaml

from leakbench import paths
from leakbench.hosts.lab.hostfile import HostFile
from leakbench.hosts.lab.inventory import Inventory
from leakbench.hosts.lab.survey import Survey


def host_file(platform: str) -> HostFile:
    host = HostFile.model_validate({"ssh": "typical", "dedicated": True, "platform": platform})
    host._path = paths.shipped() / "platforms" / platform / f"{platform}.yaml"
    return host


class TypicalInventory(Inventory):
    def __init__(self, host: HostFile) -> None:
        # Under another destination, so that it is never mistaken for what is known of the host.
        super().__init__(host.model_copy(update={"ssh": f"typical {host.ssh}"}))

    def _look(self) -> Survey:
        file = paths.shipped() / "platforms" / str(self.host.platform) / "typical.yaml"
        found = Survey.model_validate(yaml.safe_load(file.read_text()))
        return found.model_copy(update={"tools_found": [*self.host.tools]})
