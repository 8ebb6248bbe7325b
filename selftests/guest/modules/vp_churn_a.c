// SPDX-License-Identifier: GPL-2.0-only
#define FILL 0xa5
#include "vp_churn.h"
