#!/bin/bash
# SPDX-License-Identifier: MIT
# Our registers, PCI ids and DRM structs against the newest kernel's own headers.
# shellcheck source=selftests/support/tap.sh
. selftests/support/tap.sh

kernel=$CACHE/linux-source-newest
drm=$kernel/drivers/gpu/drm
[ -d "$kernel" ] || skip_all "\"make setup\" has not unpacked the newest kernel's source"

# What the drivers' headers need, reduced to plain numbers.
prelude()
{
	cat <<-'EOF'
	#include <stdio.h>
	#define BIT(n) (1ULL << (n))
	#define GENMASK(high, low) ((2ULL << (high)) - BIT(low))
	#define BIT_ULL BIT
	#define REG_BIT BIT
	#define GENMASK_ULL GENMASK
	#define REG_GENMASK GENMASK
	#define REG_FIELD_PREP(mask, value) ((value) * ((mask) & -(mask)))
	#define _MMIO(offset, ...) (offset)
	#define MCR_REG _MMIO
	#define XE_REG _MMIO
	#define XE_REG_MCR _MMIO
	EOF
}

# evaluate HEADER... <"NAME EXPRESSION" lines: "NAME VALUE" for each whose first word is a macro there.
evaluate()
{
	{
		prelude
		# Only the macros, so that the headers' other contents need not compile.
		grep -hvE '^ *# *(include|if|else|endif)' "$@" |
			cpp -undef -nostdinc -w -dM - | grep -v '^#define __STDC'
		echo 'int main(void) {'
		while read -r name expression; do
			echo "#ifdef $(echo "$expression" | grep -o '[A-Z][A-Za-z0-9_]*' | head -n 1)"
			printf 'printf("%s %%#llx\\n", (unsigned long long)(%s));\n' "$name" "$expression"
			echo '#endif'
		done
		echo '}'
	} | cc -w -x c -o evaluator -
	./evaluator
}

# Where the drivers have another name, or only the parts of a field.
translations()
{
	cat <<-EOF
	RING_TIMESTAMP RING_TIMESTAMP(RENDER_RING_BASE)
	RING_TIMESTAMP_UDW RING_TIMESTAMP_UDW(RENDER_RING_BASE)
	FORCEWAKE_MEDIA_VDBOX0 FORCEWAKE_MEDIA_VDBOX(0)
	FORCEWAKE_ACK_MEDIA_VDBOX0 FORCEWAKE_ACK_MEDIA_VDBOX(0)
	US_COUNTER_DIVIDER GEN9_TIMESTAMP_OVERRIDE_US_COUNTER_DIVIDER_MASK
	US_COUNTER_DENOMINATOR GEN9_TIMESTAMP_OVERRIDE_US_COUNTER_DENOMINATOR_MASK
	CTC_SHIFT_PARAMETER CTC_SHIFT_PARAMETER_MASK & GEN10_RPM_CONFIG0_CTC_SHIFT_PARAMETER_MASK
	CRYSTAL_CLOCK_FREQ GEN11_RPM_CONFIG0_CRYSTAL_CLOCK_FREQ_MASK
	RP0_CAP RP0_CAP_MASK
	RPN_CAP RPN_CAP_MASK
	CHV_FGT_EU_DIS_SS0 CHV_FGT_EU_DIS_SS0_R0_MASK | CHV_FGT_EU_DIS_SS0_R1_MASK
	CHV_FGT_EU_DIS_SS1 (CHV_FGT_EU_DIS_SS1_R0_MASK | CHV_FGT_EU_DIS_SS1_R1_MASK) & 0xffffffff
	EU_FUSES GEN11_EU_DIS_MASK & XEHP_EU_ENA_MASK
	SLICE_ENABLE GEN11_GT_S_ENA_MASK
	GEN7_OACONTROL_TIMER_PERIOD GEN7_OACONTROL_TIMER_PERIOD_MASK << GEN7_OACONTROL_TIMER_PERIOD_SHIFT
	OA_TIMER_ENABLE GEN8_OA_TIMER_ENABLE & GEN12_OAG_OAGLBCTXCTRL_TIMER_ENABLE
	OA_TIMER_PERIOD GEN8_OA_TIMER_PERIOD_MASK << GEN8_OA_TIMER_PERIOD_SHIFT
	OA_COUNTER_ENABLE GEN7_OACONTROL_ENABLE & GEN8_OA_COUNTER_ENABLE & GEN12_OAG_OACONTROL_OA_COUNTER_ENABLE
	OA_COUNTER_FORMAT_SHIFT GEN7_OACONTROL_FORMAT_SHIFT & GEN8_OA_REPORT_FORMAT_SHIFT
	OA_DISABLE_CTX_SWITCH_REPORTS GEN9_OA_DEBUG_DISABLE_CTX_SWITCH_REPORTS
	OA_DISABLE_GO_1_0_REPORTS GEN12_OAG_OA_DEBUG_DISABLE_GO_1_0_REPORTS
	OA_DISABLE_CLK_RATIO_REPORTS GEN9_OA_DEBUG_DISABLE_CLK_RATIO_REPORTS
	OA_INCLUDE_CLK_RATIO GEN9_OA_DEBUG_INCLUDE_CLK_RATIO
	OA_POINTER GEN7_OASTATUS1_TAIL_MASK & GEN8_OATAILPTR_MASK & GEN12_OAG_OATAILPTR_MASK
	OABUFFER_MEMORY_SELECT_GGTT GEN8_OABUFFER_MEM_SELECT_GGTT & GEN12_OAG_OABUFFER_MEMORY_SELECT
	GGTT_PAGE_PRESENT GEN8_PAGE_PRESENT & GEN6_PTE_VALID
	GGTT_PTE_LM GEN12_GGTT_PTE_LM
	GGTT_PTE_ADDRESS GEN12_GGTT_PTE_ADDR_MASK
	HSW_PTE_WB_LLC HSW_WB_LLC_AGE3
	HSW_PTE_ADDRESS_HIGH HSW_PTE_ADDR_ENCODE(0xff00000000ULL) & 0xfff
	XE2_PTE_COHERENT XELPG_GGTT_PTE_PAT1
	BDW_GMCH_GGMS BDW_GMCH_GGMS_MASK << BDW_GMCH_GGMS_SHIFT
	SNB_GMCH_GGMS SNB_GMCH_GGMS_MASK << SNB_GMCH_GGMS_SHIFT
	EOF
}

# These are bare numbers in the drivers' C files, or come from Mesa and Intel's metric files.
in_no_header()
{
	echo BXT_RP0_CAP BXT_RPN_CAP DUMMY_REG_OFFSET EU_PERF_SELECTORS GT_NOA_BIT_5 \
		HSW_DEVICE_ID_GT NOA_WRITE OABUFFER_ADDRESS OAG_A0 OAG_A32 OAG_A36 OAG_A37 OAG_B0 \
		OAG_GPU_TICKS OAG_OAREPORTTRIG2 OAG_OAREPORTTRIG6 OAREPORTTRIG_ENABLE \
		OAREPORT_REASON_TIMER OAREPORT_REASON_TRIGGER1 OA_TLB_INVALIDATE \
		STEER_SEMAPHORE_FREE | tr ' ' '\n'
}

test_registers_and_fields_are_the_drivers()
{
	export LC_ALL=C
	sed -n 's/^#define  *\([A-Z0-9_]*\)	.*/\1 \1/p' "$top/kmod/intel/regs.h" >names
	evaluate "$top/kmod/intel/regs.h" <names | sort >ours
	[ "$(wc -l <ours)" -gt 150 ] || fail "only $(wc -l <ours) definitions were found"

	{ translations; cat names; } | awk '!seen[$1]++' >expressions
	evaluate "$drm"/i915/i915_{reg,perf_oa_regs}.h "$drm"/i915/gt/intel_{gt_regs,engine_regs,gtt}.h \
		"$kernel"/include/drm/intel/{i915_drm,pci_config,*_regs}.h \
		<expressions >theirs
	awk 'NR == FNR { found[$1]; next } !($1 in found)' theirs expressions |
		evaluate "$drm"/xe/regs/xe_{oa_regs,gt_regs,regs,gtt_defs,guc_regs}.h | sort - theirs >known

	join -v 1 ours known | cut -d ' ' -f 1 >unknown
	in_no_header | sort | same_as unknown
	join -o 1.1,1.2 ours known | same_as known
}

# Each chip of ours, and the kernel's lists that it stands for. The kernel has one list for mtl,
# one for ptl and one for nvl.
chips()
{
	cat <<-EOF
	hsw HSW
	bdw BDW
	chv CHV
	sklgt1 SKL_GT1
	sklgt2 SKL_GT2
	sklgt3 SKL_GT3
	sklgt4 SKL_GT4
	bxt BXT
	glk GLK
	kblgt1 KBL_GT1
	kblgt2 KBL_GT2 AML_KBL_GT2
	kblgt3 KBL_GT3
	kblgt4 KBL_GT4
	cflgt1 CFL_S_GT1 CFL_H_GT1 WHL_U_GT1 CML_GT1 CML_U_GT1
	cflgt2 CFL_S_GT2 CFL_H_GT2 CFL_U_GT2 WHL_U_GT2 AML_CFL_GT2 CML_GT2 CML_U_GT2
	cflgt3 CFL_U_GT3 WHL_U_GT3
	icl ICL
	ehl EHL JSL
	tglgt1 TGL_GT1
	tglgt2 TGL_GT2
	rkl RKL
	dg1 DG1
	adl ADLP RPLU RPLP
	adls ADLS RPLS
	adln ADLN
	acmgt1 DG2_G11 ATS_M75
	acmgt2 DG2_G12
	acmgt3 DG2_G10 ATS_M150
	mtl MTL
	arlgt1 ARL_U ARL_S
	arlgt2 ARL_H
	lnl LNL
	bmg BMG
	ptl PTL
	wcl WCL
	nvl NVLS
	nvlp NVLP
	EOF
}

# to_rows <C: "id chip" for each ID() that it expands to.
to_rows()
{
	cpp -P -I"$kernel/include" -I"$top/common" '-DID(id, ...)=@id __VA_ARGS__' - | tr '@' '\n' |
		tr -d , | tr '[:upper:]' '[:lower:]' | awk 'NF { print $1, $2 }' | sort -u
}

# The part of our table that gives the ids for which the module makes a node.
module_ids()
{
	printf '#define %s\n' __KERNEL__ GPUTALLY_INTEL_GENERATIONS
	echo '#include "intel_chip_table.h"'
}

test_pci_ids_are_the_kernels()
{
	# Linux has dropped 0xe215, but the xe of 6.12 binds to it.
	module_ids | to_rows | sed 's/mtlgt./mtl/; s/ptlu/ptl/; s/nvl[su]/nvl/; /^0xe215 /d' >ours
	chips | awk '
		BEGIN { print "#include <drm/intel/pciids.h>" }
		{ for (i = 2; i <= NF; i++) print "INTEL_" $i "_IDS(ID, " $1 ")" }' |
		to_rows | same_as ours
	[ "$(wc -l <ours)" -gt 300 ] || fail "only $(wc -l <ours) ids were found"
}

# The kernel's lists of the chips that we knowingly do not support.
unsupported_chips()
{
	# Before Haswell
	echo I810 I815 I830 I845G I85X I865G I915G I915GM I945G I945GM I965G G33 I965GM GM45 G45
	echo PNV ILK SNB IVB VLV
	# Cannon Lake and Ponte Vecchio, which no driver supports
	echo CNL PVC
	# Crescent Island, which has no render engine
	echo CRI
}

# ids_in LIST...: the ids of the kernel's INTEL_LIST_IDS.
ids_in()
{
	{ echo '#include <drm/intel/pciids.h>'; printf 'INTEL_%s_IDS(ID, any)\n' "$@"; } | to_rows |
		grep -o '^0x....'
}

# shellcheck disable=SC2046 # lists of names
test_every_other_pci_id_is_knowingly_unsupported()
{
	module_ids | to_rows | cut -d ' ' -f 1 >ours
	ids_in $(unsupported_chips) >unsupported
	ids_in $(sed -n 's/^#define INTEL_\(.*\)_IDS(.*/\1/p' "$kernel/include/drm/intel/pciids.h") >all
	contains all 0x64a0
	equal "" "$(grep -vxF -f ours -f unsupported all | xargs)"
	equal "" "$(grep -xFf ours unsupported | xargs)"
}

# The module takes Haswell's size from two bits of the id.
test_haswells_ids_tell_its_size()
{
	printf '#include <drm/intel/pciids.h>\n' >list
	printf 'INTEL_HSW_GT%d_IDS(ID, %d)\n' 1 0 2 1 3 2 >>list
	to_rows <list >rows
	equal 60 "$(wc -l <rows)"
	while read -r id size; do
		equal "$id $size" "$id $((id >> 4 & 3))"
	done <rows
}

test_our_declarations_of_the_drivers_abis()
{
	cat >check.c <<-'EOF'
	#include <stddef.h>
	#include "i915_drm.h"
	#include "xe_drm.h"
	#include "xe_abi.h"
	#include "igt_perf.h"
	#define SAME(ours, theirs) _Static_assert((int)(ours) == (int)(theirs), #ours)
	#define SIZE(ours, theirs) SAME(sizeof(struct ours), sizeof(struct drm_xe_##theirs))
	#define FIELD(ours, field, theirs, name) \
		SAME(offsetof(struct ours, field), offsetof(struct drm_xe_##theirs, name))
	SAME(XE_IOCTL_QUERY, DRM_IOCTL_XE_DEVICE_QUERY);
	SAME(XE_IOCTL_OBSERVATION, DRM_IOCTL_XE_OBSERVATION);
	SAME(XE_IOCTL_STREAM_STATUS, DRM_XE_OBSERVATION_IOCTL_STATUS);
	SAME(I915_PERF_IOCTL_ENABLE, DRM_XE_OBSERVATION_IOCTL_ENABLE);
	SAME(I915_PERF_IOCTL_DISABLE, DRM_XE_OBSERVATION_IOCTL_DISABLE);
	SAME(XE_STATUS_REPORT_LOST, DRM_XE_OASTATUS_REPORT_LOST);
	SAME(XE_STATUS_BUFFER_OVERFLOW, DRM_XE_OASTATUS_BUFFER_OVERFLOW);
	SAME(XE_MASK_SIMD16_EUS, DRM_XE_TOPO_SIMD16_EU_PER_DSS);
	SAME(XE_OA_DISABLED, DRM_XE_OA_PROPERTY_OA_DISABLED);
	SAME(XE_OA_UNIT, DRM_XE_OA_PROPERTY_OA_UNIT_ID);
	SAME(XE_UNIT_SAG, DRM_XE_OA_UNIT_TYPE_OAM_SAG);
	SAME(XE_CLASS_VIDEO_DECODE, DRM_XE_ENGINE_CLASS_VIDEO_DECODE);
	SAME(sizeof(struct xe_oa_unit), sizeof(struct drm_xe_oa_unit));
	SAME(XE_OA_EXEC_QUEUE, DRM_XE_OA_PROPERTY_EXEC_QUEUE_ID);
	SAME(XE_QUERY_ENGINES, DRM_XE_DEVICE_QUERY_ENGINES);
	SAME(XE_CLASS_COMPUTE, DRM_XE_ENGINE_CLASS_COMPUTE);
	SIZE(xe_engine, engine);
	FIELD(xe_engines, engines[0].gt, query_engines, engines[0].instance.gt_id);
	SIZE(xe_property, ext_set_property);
	SIZE(xe_oa_config, oa_config);
	SIZE(xe_oa_status, oa_stream_status);
	SIZE(xe_engine_cycles, query_engine_cycles);
	SIZE(xe_mask, query_topology_mask);
	FIELD(xe_property, value, ext_set_property, value);
	FIELD(xe_gt_list, reference_clock, query_gt_list, gt_list[0].reference_clock);
	SAME(offsetof(struct xe_oa_units, first.timestamp_hz),
	     sizeof(struct drm_xe_query_oa_units) + offsetof(struct drm_xe_oa_unit, oa_timestamp_freq));
	SAME(sizeof(struct igt_topology), sizeof(struct drm_i915_query_topology_info));
	SAME(IGT_BUFFER_LOST, DRM_I915_PERF_RECORD_OA_BUFFER_LOST);
	int main(void)
	{
		const int numbers[] = {
			I915_OA_FORMAT_A45_B8_C8, I915_OA_FORMAT_A32u40_A4u32_B8_C8,
			I915_OA_FORMAT_A24u40_A14u32_B8_C8, I915_OAM_FORMAT_MPEC8u64_B8_C8,
			I915_OAM_FORMAT_MPEC8u32_B8_C8,
		};
		int wrong = 0;
		for (int i = 0; i < 5; i++)
			wrong += igt_formats[i].i915 != numbers[i];
		return wrong;
	}
	EOF
	# Older systems lack this header, which only macros for displays need.
	mkdir linux
	touch linux/bits.h
	# shellcheck disable=SC2046
	cc -D__user= -idirafter . -iquote "$kernel/include/uapi/drm" -I"$top/lib/stream/drm" \
		-I"$top/lib/base" -I"$top/uapi" $(pkg-config --cflags libdrm) check.c
	./a.out
}

run_tests
