// SPDX-License-Identifier: MIT
/*
 * Preloaded into QEMU. Its x-pci-proxy-dev hands the device's interrupt line to KVM without
 * asking whether KVM is in use. QEMU 7.2 refuses that request; QEMU 10 follows the null pointer
 * kvm_state, and crashes. With zeros to point to, the request becomes an ioctl on standard
 * input, which fails, and the proxy ignores the failure. The models raise only MSIs.
 */
#include <stddef.h>

/* QEMU exports its symbols, for its own modules. */
extern void *kvm_state __attribute__((weak));

static __attribute__((constructor)) void give_qemu_an_empty_kvm(void)
{
	static max_align_t zeros[1 << 15];

	if (&kvm_state)
		kvm_state = zeros;
}
