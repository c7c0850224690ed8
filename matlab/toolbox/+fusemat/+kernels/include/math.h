/* NVRTC has the functions built in, but not the constants. */
#pragma once

#define M_PI 3.14159265358979323846
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
