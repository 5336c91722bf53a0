#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Usage: check-generations.sh, from the checkout; see "make lint".
#
# How generations of GPUs differ is data, in the tables of common/. Other code must read the
# fields of a row, so that a new generation needs no change to it. This check fails if such
# code names a generation's row, or tells AMD's generations apart by a chip's name.
set -euo pipefail

# shellcheck disable=SC2016 # the variables are Perl's
find common kmod lib tools -name '*.[ch]' ! -path 'common/*_table.h' -print0 | xargs -0 perl -0777 -ne '
	my $string = qr/\x27(?:\\.|[^\\])\x27|"(?:\\.|[^"\\])*"/;
	s{($string)|/\*(.*?)\*/}{$1 // $2 =~ tr/\n//cdr}gse;	# drop the comments
	my $number = 0;
	for my $line (split /\n/) {
		my $code = $line =~ s/$string//gr;

		$number++;
		next unless $code =~ /gfx_?\d|\bintel_(gen|xe)\d/i ||
			    $code =~ /generation(->(family|prefix)\[.*?\])? *[<>]=? / ||
			    $line =~ /cmp\([^;]*"gfx\d|[=!]= strlen\("gfx\d/;
		print STDERR "$ARGV:$number: use a field of the row, not the generation: $line\n";
		$failed = 1;
	}
	END { $? = $failed // 0 }'
