#include <QtWidgets>

#include "precompiled_core.h"
