#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: man-page.sh VERSION <Documentation/reference/commands.rst >gputally.1
set -euo pipefail

as_manual()
{
	cat <<-EOF
	========
	gputally
	========

	-------------------------------------
	measure with GPU performance counters
	-------------------------------------

	:Manual section: 1
	:Manual group: User Commands
	:Version: $1

	Synopsis
	========
	EOF
	# Without the page's own title. A man page cannot link, so it names the file.
	# shellcheck disable=SC2016 # the backquotes are reStructuredText
	sed '1,/^Commands$/d' | sed 1d | sed -zE 's/`([^`<]*)<([^`>]*)>`_/\1(\2)/g'
	cat <<-EOF

	See also
	========

	The pages named above are in \`\`share/doc/gputally/reference\`\`, under the prefix of the
	installation.
	EOF
}

# The first line has man(1) lay the tables out.
echo "'\\\" t"
# No hyphens in names, and a table's last column takes the rest of the line.
as_manual "$1" | rst2man --halt=warning | sed -E 's/^\.TH .*/&\n.nh\n.ad l/; s/^((\|l)+)\|\.$/\1x|./'
