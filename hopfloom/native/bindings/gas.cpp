#include <map>

#include "bindings/arrays.hpp"
#include "gas/engine.hpp"

namespace hopfloom {
namespace {

using SharedGas = Shared<gas::Engine>;

gas::Settings settings_named(const std::map<std::string, int>& values) {
    require(values.size() == sizeof(gas::Settings) / sizeof(int), "a setting is missing or unknown");
    gas::Settings settings;
#define FILL(name) \
    require(values.contains(#name), "the setting " #name " is missing"), settings.name = values.at(#name);
    HOPFLOOM_GAS_SETTINGS(FILL)
#undef FILL
    return settings;
}

gas::Selection selection(const Nodes& nodes) { return nodes ? gas::Selection(to_vector(*nodes)) : std::nullopt; }

Array<int> velocities() { return Array<int>({gas::channels, 3}, &gas::velocity[0][0]); }

}  // namespace

void bind_gas(py::module_& module) {
    module.def("gas_velocities", &velocities);

    py::class_<gas::Settings>(module, "GasSettings").def(py::init(&settings_named));

    py::class_<gas::Snapshot>(module, "GasSnapshot").def_property_readonly("nbytes", [](const gas::Snapshot& self) {
        return self.bytes();
    });

    py::class_<SharedGas>(module, "GasEngine")
        .def(py::init<const Grid&, const std::string&, const std::string&, int, uint32_t>())
        .def("advance",
             [](SharedGas& self, int64_t tick, int count, const gas::Settings settings) {
                 auto rows = readings<gas::Reading>(count);
                 const std::span out(reinterpret_cast<gas::Reading*>(rows.mutable_data()), count);
                 self.use([&](gas::Engine& e) { e.advance(tick, settings, out); });
                 return rows;
             })
        .def("census",
             [](SharedGas& self) {
                 auto row = readings<gas::Reading>(1);
                 *reinterpret_cast<gas::Reading*>(row.mutable_data()) =
                     self.use([](gas::Engine& e) { return e.census(); });
                 return row;
             })
        .def("read",
             [](SharedGas& self, const std::vector<int>& planes, const Nodes& nodes) {
                 const gas::Selection sites = selection(nodes);
                 Array<uint8_t> values({planes.size(), self.engine.state.count(sites)});
                 self.use([&, out = values.mutable_data()](gas::Engine& e) { e.state.read(planes, sites, out); });
                 return values;
             })
        .def("write",
             [](SharedGas& self, const std::vector<int>& planes, const Nodes& nodes, const Array<uint8_t>& values) {
                 const std::span given(values.data(), values.size());  // any byte is valid, so it needs no copy
                 self.use([&, sites = selection(nodes)](gas::Engine& e) { e.state.write(planes, sites, given); });
             })
        .def("combine",
             [](SharedGas& self, const Array<int8_t>& weights, const Nodes& nodes) {
                 require(weights.ndim() == 2 && weights.shape(1) == gas::plane_count, "a weight for each plane");
                 const gas::Selection sites = selection(nodes);
                 Array<int32_t> sums({size_t(weights.shape(0)), self.engine.state.count(sites)});
                 self.use([&, given = to_vector(weights), out = sums.mutable_data()](gas::Engine& e) {
                     e.state.combine(given, sites, out);
                 });
                 return sums;
             })
        .def("sample",
             [](SharedGas& self, const Array<int8_t>& weights, int64_t tick, int most) {
                 require(weights.size() == gas::plane_count, "a weight for each plane");
                 return to_array(self.use(
                     [&, given = to_vector(weights)](gas::Engine& e) { return e.state.sample(given, tick, most); }));
             })
        .def("snapshot", [](SharedGas& self) { return self.use([](gas::Engine& e) { return e.state.snapshot(); }); })
        .def("restore", [](SharedGas& self, const gas::Snapshot& snapshot) {
            self.use([&](gas::Engine& e) { e.state.restore(snapshot); });
        });
}

}  // namespace hopfloom
