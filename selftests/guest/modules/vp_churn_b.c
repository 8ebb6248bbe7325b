// SPDX-License-Identifier: GPL-2.0-only
#define FILL 0xb6
#include "vp_churn.h"
