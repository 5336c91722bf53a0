# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What the scripts that install or download Debian's packages have in common. Source it.

# Prints 12 or 13 on those releases of Debian, and nothing on any other system.
debian_release()
{
	(
		# shellcheck source=/dev/null
		. "${OS_RELEASE:-/etc/os-release}"
		[[ $ID-${VERSION_ID:-} != debian-1[23] ]] || echo "$VERSION_ID"
	)
}

as_root()
{
	if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

update_lists_once()
{
	[[ -v lists_updated ]] || as_root apt-get -qq update
	lists_updated=1
}

# install_packages PACKAGE...: asks for root only if one of them is missing.
install_packages()
{
	local package missing=()

	for package; do
		[[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>&1) == installed ]] ||
			missing+=("$package")
	done
	((${#missing[@]})) || return 0
	update_lists_once
	as_root env DEBIAN_FRONTEND=noninteractive \
		apt-get install -qq -o Dpkg::Use-Pty=0 --no-install-recommends "${missing[@]}"
}

# Prints the address of the Debian mirror that this system's apt uses.
debian_mirror()
{
	local mirror

	# shellcheck disable=SC2016 # apt's own variable
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	# Debian's cloud images name a file that lists their mirrors.
	[[ $mirror != mirror+file:* ]] || mirror=$(awk '/^http/ { print $1; exit }' "${mirror#*:}")
	[[ $mirror ]] || { echo "apt knows no Debian mirror: run \"apt-get update\"" >&2; return 1; }
	echo "$mirror"
}
