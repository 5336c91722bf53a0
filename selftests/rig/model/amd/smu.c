// SPDX-License-Identifier: MIT
/*
 * The SMU, the firmware that controls power. It answers each message at once, and with success.
 * The core is off for as long as GFXOFF is allowed: the worst that a real SMU may do.
 */
#include "soc.h"

#define SIGN_OF_LIFE		0x16091		/* MP0_SMN_C2PMSG_81 */
#define MESSAGE			0x16282		/* MP1_SMN_C2PMSG_66 */
#define ARGUMENT		0x16292		/* MP1_SMN_C2PMSG_82, also for the result */

/* Each clock has two levels. */
#define MIN_MHZ			500
#define MAX_MHZ			2000
#define HOW_MANY_LEVELS		0xff

#define LEAVE_D3		3		/* any other argument of SMU_ARM_D3 enters BACO */
#define POWER_TABLE		1
#define   PLATFORM_CAPS		18		/* bytes */
#define   PLATFORM_CAP_BACO	8

void smu_lose_power(struct gpu *gpu)
{
	gpu->gfxoff = false;
	gpu->soc->smu_features_run = false;
	STORED(gpu, SIGN_OF_LIFE) = 0;
}

static enum smu_message decode(const struct smu_firmware *smu, uint32_t number)
{
	for (enum smu_message message = 0; message < SMU_MESSAGES; message++)
		if (smu->numbers[message] == number)
			return message;
	return SMU_UNKNOWN;
}

static uint32_t answer(struct gpu *gpu, enum smu_message message, uint32_t argument)
{
	const struct smu_firmware *smu = gpu->chip->platform->smu;
	uint8_t level = argument;

	switch (message) {
	case SMU_GET_VERSION:
		return smu->version;
	case SMU_GET_INTERFACE:
		return smu->interface_version;
	case SMU_GET_FEATURES:
		return gpu->soc->smu_features_run || smu->runs_from_boot ? smu->features : 0;
	case SMU_GET_MIN_MHZ:
		return MIN_MHZ;
	case SMU_GET_MAX_MHZ:
		return MAX_MHZ;
	case SMU_GET_LEVEL_MHZ:
		if (level == HOW_MANY_LEVELS)
			return 2;
		return level ? MAX_MHZ : MIN_MHZ;
	default:
		return 0;
	}
}

/* amdgpu's buffer starts out as zeros, which will do for all but one byte. */
static void copy_table(struct gpu *gpu, uint32_t table)
{
	const struct smu_firmware *smu = gpu->chip->platform->smu;
	uint8_t capabilities = smu->has_baco ? PLATFORM_CAP_BACO : 0;

	if (smu->has_power_table && table == POWER_TABLE)
		gmc_store(gpu, 0, pair(gpu->soc->smu_table) + PLATFORM_CAPS, &capabilities, 1);
}

static void obey(struct gpu *gpu, enum smu_message message, uint32_t argument)
{
	switch (message) {
	case SMU_ENABLE_FEATURES:
		gpu->soc->smu_features_run = true;
		/* In a guest, amdgpu would try to reset a live gfx9 chip before it binds again. */
		STORED(gpu, SIGN_OF_LIFE) = !is_gfx(gpu, GFX9);
		break;
	case SMU_DISABLE_FEATURES:
		gpu->soc->smu_features_run = false;
		gpu->gfxoff = false;
		break;
	case SMU_SET_TABLE_HIGH:
	case SMU_SET_TABLE_LOW:
		gpu->soc->smu_table[message == SMU_SET_TABLE_HIGH] = argument;
		break;
	case SMU_COPY_TABLE:
		copy_table(gpu, argument);
		break;
	case SMU_ARM_D3:
		if (argument != LEAVE_D3)
			soc_lose_power(gpu);
		break;
	case SMU_ENTER_BACO:
	case SMU_RESET:
		soc_lose_power(gpu);
		break;
	case SMU_ALLOW_GFXOFF:
	case SMU_DISALLOW_GFXOFF:
		gpu->gfxoff = message == SMU_ALLOW_GFXOFF;
		break;
	default:
		break;
	}
}

void smu_written(struct gpu *gpu, uint32_t offset, uint32_t value)
{
	const struct smu_firmware *smu = gpu->chip->platform->smu;
	uint32_t argument = STORED(gpu, ARGUMENT);

	if (!smu || offset != MESSAGE)
		return;
	obey(gpu, decode(smu, value), argument);
	STORED(gpu, ARGUMENT) = answer(gpu, decode(smu, value), argument);
}
