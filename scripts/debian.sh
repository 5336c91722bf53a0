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

# mirror_of LABEL: the address from which this system's apt gets that archive, if it does.
mirror_of()
{
	local mirror

	# shellcheck disable=SC2016 # apt's own variable
	mirror=$(apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p)
	# Debian's cloud images name a file that lists their mirrors.
	[[ $mirror != mirror+file:* ]] || mirror=$(awk '/^http/ { print $1; exit }' "${mirror#*:}")
	echo "${mirror%/}"
}

# Sets $mirror and $security_mirror.
find_mirrors()
{
	[[ $(mirror_of Debian) ]] || update_lists_once
	mirror=$(mirror_of Debian)
	[[ $mirror ]] || { echo "apt's sources name no mirror of Debian" >&2; return 1; }
	security_mirror=$(mirror_of Debian-Security)
	: "${security_mirror:=$mirror-security}"
}
