#include "bindings/arrays.hpp"
#include "common/isa.hpp"
#include "common/pool.hpp"

PYBIND11_MODULE(_native, module) {
    using namespace hopfloom;
    module.attr("MAX_THREADS") = max_threads;
    module.attr("MAX_NODES") = max_nodes;
    module.attr("MAX_SIDE") = max_side;
    module.def("instruction_sets", &instruction_sets);

    py::class_<Grid>(module, "Grid")
        .def(py::init<const std::string&, Site, const std::string&>())
        .def_property_readonly("ports", [](const Grid& grid) { return to_array(grid.ports); });

    bind_field(module);
    bind_laws(module);
    bind_gas(module);
    bind_pulse(module);
    bind_topology(module);
    bind_diagrams(module);
    bind_weave(module);
    bind_stories(module);
    bind_render(module);
}
