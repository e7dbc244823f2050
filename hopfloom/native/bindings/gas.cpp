#include "bindings/arrays.hpp"

namespace hopfloom {

void bind_gas(py::module_&) {}

}  // namespace hopfloom
