// SPDX-License-Identifier: MIT
/* The kernels of hsawork. Only their names matter, because the model runs no code. */

kernel void fill(global void *script)
{
}

kernel void reduce(global void *script)
{
}

/* As a C++ compiler names "void scale<float>(float*, int)". */
kernel void _Z5scaleIfEvPT_i(global void *script)
{
}
