// The reference kernel: the same rules with one lane, so that it visits one site at a time.
#define HOPFLOOM_ISA reference
#define HOPFLOOM_ONE_LANE
#include "gas/kernel.cpp"
