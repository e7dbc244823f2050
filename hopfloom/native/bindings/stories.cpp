#include "stories/stories.hpp"

#include "bindings/arrays.hpp"

namespace hopfloom {

void bind_stories(py::module_& module) {
    module.def("nearest_points", [](const Array<double>& points, const Array<double>& queries, double reach,
                                    std::optional<Point> period) {
        const auto given = to_curves<double>({points, queries});
        const auto found = without_gil([&] { return nearest_points(given[0], given[1], reach, period); });
        return py::make_tuple(to_array(found.distances), to_array(found.numbers));
    });

    py::class_<Parcels>(module, "Parcels")
        .def(py::init<const Grid&>())
        .def("copy", [](const Parcels& self) { return self; })
        .def("count", [](const Parcels& self) { return self.count(); })
        .def("claim",
             [](Parcels& self, const Array<NodeId>& nodes, const Array<int>& causes, const Array<int>& amounts) {
                 self.claim(to_vector(nodes), to_vector(causes), to_vector(amounts));
             })
        .def("send",
             [](Parcels& self, const Array<NodeId>& nodes, const Array<uint8_t>& quanta, const Array<uint8_t>& buffer,
                const Array<uint8_t>& spin, double flow_cap, double deadlock) {
                 self.send({to_vector(nodes), to_vector(quanta), to_vector(buffer), to_vector(spin)}, flow_cap,
                           deadlock);
             })
        .def("suspects", [](const Parcels& self, const Array<NodeId>& turned, const Array<NodeId>& strand) {
            return self.suspects(to_vector(turned), to_vector(strand));
        });
}

}  // namespace hopfloom
