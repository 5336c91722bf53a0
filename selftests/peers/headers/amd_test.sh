#!/bin/sh
# SPDX-License-Identifier: MIT
# Our AMD registers, events and PCI ids against the newest kernel's own headers.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

amd=$CACHE/linux-source-newest/drivers/gpu/drm/amd
[ -d "$amd" ] || skip_all "\"make setup\" has not unpacked the newest kernel's source"
export LC_ALL=C
generations="8 9 10_1 10_3 11 11_5 12"

# theirs GENERATION: "NAME VALUE" for each register, as an absolute offset, and for each mask.
theirs()
{
	case $1 in
	8) set -- gca/gfx_8_0_d gca/gfx_8_0_sh_mask vega10 ;;
	9) set -- gc/gc_9_0_offset gc/gc_9_0_sh_mask vega10 ;;
	# Linux has no table of bases for the later generations, whose bases are the same.
	1?_?) set -- "gc/gc_$1_0_offset" "gc/gc_$1_0_sh_mask" sienna_cichlid ;;
	1?) set -- "gc/gc_$1_0_0_offset" "gc/gc_$1_0_0_sh_mask" sienna_cichlid ;;
	esac
	perl -ne 'my ($name, $value) = /^#define (\w+)\s+(0x[0-9a-f]+|\d+)L?\s*$/i or next;
		$value = oct $value if $value =~ /^0x/;
		if ($name =~ /^GC_BASE__INST0_SEG(\d)/) { $base[$1] = $value }
		elsif ($name =~ /^(?:mm|reg)(\w+)_BASE_IDX$/) { $all{$1} += $base[$value] }
		elsif ($name =~ /^(?:mm|reg)(\w+)$/ || $name =~ /^(\w+_MASK)$/) { $all{$1} = $value }
		END { print "$_ $all{$_}\n" for keys %all }' "$amd/include/$3_ip_offset.h" \
		"$amd/include/asic_reg/$1.h" "$amd/include/asic_reg/$2.h" |
		sed -E 's/^GRBM_(CC_GC|GC_USER)_SA/\1_SA/; s/^GRBMH_CP_PERFMON/CP_PERFMON/' | sort -u
}

# with_row GENERATION <C: runs those statements, with "g" pointing to the generation's row.
with_row()
{
	{
		printf '#include <stdio.h>\n#include "amd_generation_table.h"\nint main(void) {\n'
		echo "const struct amd_generation *g = &amd_gfx$1;"
		cat
		echo '}'
	} | cc -I"$top/common" -I"$top/uapi" -x c -o table -
	./table
}

# ours GENERATION: the same for the table of blocks; a mask is one that the field must include.
ours()
{
	with_row "$1" 2>fields <<-'EOF' | sort -u
	for (const struct amd_block *const *row = g->blocks, *b; (b = *row); row++) {
		for (int n = 0; n < 16 && b->select[n]; n++) {
			int select = b->scope == GPUTALLY_AMD_PER_WGP ? 2 * n : n;
			const char *block = b->id == GPUTALLY_AMD_PA_SCB ? "PA_SC" : b->name;
			char name[64], selector[64];

			sprintf(name, "%s_PERFCOUNTER%d", block, n);
			sprintf(selector, "%s_PERFCOUNTER%d", block, select);
			if (b->id == GPUTALLY_AMD_GRBMSE) {
				sprintf(name, "GRBM_SE%d_PERFCOUNTER", n);
				sprintf(selector, "%s", name);
			}
			printf("%s_SELECT %u\n%s_LO %u\n", selector, b->select[n], name, b->low[n]);
			if (b->value_bits > 32)
				printf("%s_HI %u\n", name, amd_high_word(b, b->low[n]));
			fprintf(stderr, "%s_SELECT %u\n", selector, (1 << b->event_bits) - 1);
		}
	}
	EOF
}

test_counters_of_each_generation()
{
	for generation in $generations; do
		theirs "$generation" >known
		ours "$generation" >counters
		[ "$(wc -l <counters)" -gt 230 ] || fail "only $(wc -l <counters) registers were found"
		join -o 1.1,2.2 counters known | same_as counters

		# The event's field has one of several names, and must have room for our widest event.
		sed -nE 's/__(PERF_SEL0?|PERFCOUNTER_SELECT|CNTR_SEL0)_MASK//p' known | sort >widths
		equal "" "$(sort fields | join -a 1 -e 0 -o 1.1,1.2,2.2 - widths | awk '$2 > $3')"
	done
}

# The generations for which each of our control registers and fields is used, and its name there.
controls()
{
	cat <<-EOF
	GRBM_GFX_INDEX 8,9,10,11,12
	CP_PERFMON_CNTL 8,9,10,11,12
	COMPUTE_PERFCOUNT_ENABLE 8,9,10,11,12
	SQ_PERFCOUNTER_CTRL 8,9,10,11,12
	SQ_PERFCOUNTER_MASK 8,9
	SQ_PERFCOUNTER_CTRL2 8,9,10,11,12
	FORCE_EN 8,9,10,11,12 SQ_PERFCOUNTER_CTRL2__FORCE_EN_MASK
	SQG_PERFCOUNTER_CTRL 11,12
	SQG_PERFCOUNTER_CTRL2 11,12
	INSTANCE_BROADCAST_WRITES 8,9,10,11,12 GRBM_GFX_INDEX__INSTANCE_BROADCAST_WRITES_MASK
	SE_BROADCAST_WRITES 8,9,10,11,12 GRBM_GFX_INDEX__SE_BROADCAST_WRITES_MASK
	SH_BROADCAST_WRITES 8,9 GRBM_GFX_INDEX__SH_BROADCAST_WRITES_MASK
	SH_BROADCAST_WRITES 10,11,12 GRBM_GFX_INDEX__SA_BROADCAST_WRITES_MASK
	PERFMON_STATE 8,9,10,11,12 CP_PERFMON_CNTL__PERFMON_STATE_MASK
	SPM_PERFMON_STATE 8,9,10,11,12 CP_PERFMON_CNTL__SPM_PERFMON_STATE_MASK
	PERFMON_SAMPLE_ENABLE 8,9,10,11,12 CP_PERFMON_CNTL__PERFMON_SAMPLE_ENABLE_MASK
	SQC_BANK_MASK 8,9 SQ_PERFCOUNTER0_SELECT__SQC_BANK_MASK_MASK
	SQC_CLIENT_MASK 8,9 SQ_PERFCOUNTER0_SELECT__SQC_CLIENT_MASK_MASK
	SIMD_MASK 8,9 SQ_PERFCOUNTER0_SELECT__SIMD_MASK_MASK
	EOF
}

# defined FILE NAME: the value, in decimal.
defined()
{
	echo $(($(sed -nE "s/^#define\s+$2\s+(0x[0-9a-fA-F]+|[0-9]+).*/\1/p" "$1")))
}

test_control_registers_and_fields()
{
	regs=$top/common/amd_regs.h
	for generation in $generations; do
		theirs "$generation" >known
		controls | grep -E "^\S+ (\S*,)?${generation%_*}\b" | while read -r name _ other; do
			equal "$(grep "^${other:-$name} " known)" "${other:-$name} $(defined "$regs" "$name")"
		done
	done
	equal "$(defined "$amd/include/asic_reg/bif/bif_5_0_d.h" mmBIF_IOV_FUNC_IDENTIFIER)" \
	      "$(defined "$regs" BIF_IOV_FUNC_IDENTIFIER)"
	equal $(($(defined "$amd/include/vega10_ip_offset.h" NBIO_BASE__INST0_SEG2) +
		 $(defined "$amd/include/asic_reg/nbio/nbio_6_1_offset.h" \
			   mmRCC_PF_0_0_RCC_IOV_FUNC_IDENTIFIER))) \
	      "$(defined "$regs" RCC_IOV_FUNC_IDENTIFIER)"
}

test_fuses_and_clock_control_of_each_generation()
{
	for generation in $generations; do
		theirs "$generation" >known
		with_row "$generation" <<-'EOF' | sort >registers
		#define SHOW(name, value) if (value) printf("%s %u\n", name, value)
		SHOW("RLC_PERFMON_CLK_CNTL", g->clock_control);
		SHOW("CC_GC_SA_UNIT_DISABLE", g->fuses.arrays.factory);
		SHOW("GC_USER_SA_UNIT_DISABLE", g->fuses.arrays.user);
		SHOW("CC_GC_SA_UNIT_DISABLE__SA_DISABLE_MASK", g->fuses.arrays.field);
		SHOW("CC_GC_SHADER_ARRAY_CONFIG", g->fuses.cus.factory);
		SHOW("GC_USER_SHADER_ARRAY_CONFIG", g->fuses.cus.user);
		SHOW(g->pairs_cus ? "CC_GC_SHADER_ARRAY_CONFIG__INACTIVE_WGPS_MASK" :
		     "CC_GC_SHADER_ARRAY_CONFIG__INACTIVE_CUS_MASK", g->fuses.cus.field);
		SHOW("CC_RB_BACKEND_DISABLE", g->fuses.rbs.factory);
		SHOW("GC_USER_RB_BACKEND_DISABLE", g->fuses.rbs.user);
		SHOW("CC_RB_BACKEND_DISABLE__BACKEND_DISABLE_MASK", g->fuses.rbs.field);
		SHOW("CGTS_TCC_DISABLE", g->fuses.l2_slices.factory);
		SHOW("CGTS_USER_TCC_DISABLE", g->fuses.l2_slices.user);
		SHOW("CGTS_TCC_DISABLE__TCC_DISABLE_MASK", g->fuses.l2_slices.field);
		SHOW("CGTS_TCC_DISABLE__HI_TCC_DISABLE_MASK", g->fuses.l2_slices.high_field);
		EOF
		[ "$(wc -l <registers)" -ge 9 ] || fail "only $(wc -l <registers) values were found"
		join -o 1.1,2.2 registers known | same_as registers
	done
}

# gfx10 has a privileged SPI_CONFIG_CNTL, which amdgpu makes reachable under a second name.
test_switch_for_sqg_events_of_each_generation()
{
	for generation in ${generations#8 }; do
		name=SPI_CONFIG_CNTL
		[ "$generation" != 12 ] || name=SPI_SQG_EVENT_CTL
		theirs "$generation" >known
		equal "$(awk -v name=$name '$1 == name && !offset || $1 == name "_REMAP" { offset = $2 }
			$1 ~ "^" name "__ENABLE_SQG_(TOP|BOP)_EVENTS_MASK" { bits += $2 }
			END { print offset, bits }' known)" \
		      "$(echo 'printf("%u %u", g->sqg_events.offset, g->sqg_events.on);' |
			 with_row "$generation")"
	done
}

# The chips in amdgpu's table of ids that we knowingly do not support, less their "CHIP_".
unsupported_chips()
{
	# gfx6 and gfx7
	echo TAHITI PITCAIRN VERDE OLAND HAINAN BONAIRE HAWAII KAVERI KABINI MULLINS
	# A console's chip of gfx10.1, whose counters no source describes
	echo CYAN_SKILLFISH
}

# amdgpu lists no ids for the later chips, which describe themselves.
test_pci_ids_are_amdgpus()
{
	sed '/by class alone/,$d' "$top/common/amd_chip_table.h" | grep -o 'ID(0x[^)]*' |
		sed 's/ID(//; s/,//' | sort >ids
	[ "$(wc -l <ids)" -gt 130 ] || fail "only $(wc -l <ids) ids were found"
	unsupported_chips | xargs printf 'CHIP_%s\n' >unsupported
	grep -vwFf unsupported "$amd/amdgpu/amdgpu_drv.c" |
		sed -nE 's/.*0x1002, (0x....).* CHIP_([A-Z0-9_]+).*/\L\1 \2/p' |
		sort -u | same_as ids
}

# KFD turns each GC version into the number of a compiler target, such as 90010 for gfx90a.
test_gc_versions_name_the_chips_that_kfd_names()
{
	perl -ne 'push @cases, "$1.$2.$3" if /case IP_VERSION\((\d+), (\d+), (\d+)\)/;
		@cases = () if /break;/;
		next unless /gfx_target_version = (\d+)(\d\d)(\d\d);/;
		printf "%s gfx%d%x%x\n", $_, $1, $2, $3 for @cases' "$amd/amdkfd/kfd_device.c" |
		sort -u >known
	perl -ne '$name{$1} = $2 if /^CHIP\((\w+), "(\w+)"/;
		print "$1.$2.$3 $name{$4}\n" while /GC\((\d+), (\d+), (\d+), (\w+)\)/g' \
		"$top/common/amd_chip_table.h" | sort >versions
	[ "$(wc -l <versions)" -gt 20 ] || fail "only $(wc -l <versions) versions were found"
	join -o 1.1,2.2 versions known | same_as versions
}

run_tests
