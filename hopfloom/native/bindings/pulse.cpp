#include "bindings/arrays.hpp"

namespace hopfloom {

void bind_pulse(py::module_&) {}

}  // namespace hopfloom
