# SPDX-License-Identifier: MIT
"""Running in a container that is itself the Debian root, with no mounts and no namespaces."""
