#include "bindings/arrays.hpp"
#include "field/engine.hpp"
#include "topology/topology.hpp"

namespace hopfloom {
namespace {

using SharedEngine = Shared<FieldEngine>;

Register register_named(const std::string& name) {
    static const std::array<std::string, 5> names{"quanta", "spin", "buffer", "tension", "heat"};
    const auto found = std::find(names.begin(), names.end(), name);
    require(found != names.end(), "no such register");
    return Register(found - names.begin());
}

template <class Value>
py::array read(SharedEngine& self, Register which, const Nodes& nodes) {
    const auto chosen = nodes ? to_vector(*nodes) : std::vector<NodeId>{};
    Array<Value> values(nodes ? nodes->size() : self.engine.state.layout.grid.nodes());
    Value* const out = values.mutable_data();
    self.use([&](FieldEngine& e) { nodes ? e.state.read(which, chosen, out) : e.state.read(which, out); });
    return values;
}

template <class Value>
void write(SharedEngine& self, Register which, const Nodes& nodes, const py::array& values) {
    const auto typed = Array<Value>::ensure(values);
    require(bool(typed), "the values are not of the register's type");
    const auto given = to_vector(typed);
    const auto chosen = nodes ? to_vector(*nodes) : std::vector<NodeId>{};
    const std::span<const NodeId> span(chosen);
    self.use([&](FieldEngine& e) { e.state.write<Value>(which, nodes ? &span : nullptr, given); });
}

}  // namespace

void bind_field(py::module_& module) {
    module.attr("MAX_FLOW_CAP") = max_flow_cap;
    module.attr("MAX_PHASE_LOCK") = max_phase_lock;
    module.attr("BURST") = burst;
    module.attr("VACUUM_HEAT") = vacuum_heat;

    module.def("trace", [](const Grid& grid, const Array<uint8_t>& spins, const Array<NodeId>& occupied) {
        const auto nodes = to_vector(occupied);
        require(spins.size() == grid.nodes(), "there must be a spin for each node");
        require(std::ranges::all_of(nodes, [&](NodeId id) { return id >= 0 && id < grid.nodes(); }), "no such node");
        return to_arrays(trace(
            grid, [&](Site site) { return spins.data()[grid.node(site)]; }, nodes));
    });

    py::class_<Snapshot>(module, "FieldSnapshot").def_readonly("nbytes", &Snapshot::bytes);

    py::class_<SharedEngine>(module, "FieldEngine")
        .def(py::init<const Grid&, const std::string&, int>())
        .def("advance",
             [](SharedEngine& self, int64_t tick, int count, int dissipation, int thermal_limit, int redshift,
                int flow_cap, int deadlock, int phase_lock, bool tension) {
                 auto rows = readings<Tally>(count);
                 const std::span out(reinterpret_cast<Tally*>(rows.mutable_data()), count);
                 self.use([&](FieldEngine& e) {
                     e.advance({tick, dissipation, thermal_limit, redshift, flow_cap, deadlock, phase_lock, tension},
                               out);
                 });
                 return rows;
             })
        .def("census",
             [](SharedEngine& self) {
                 auto row = readings<Tally>(1);
                 *reinterpret_cast<Tally*>(row.mutable_data()) = self.use([](FieldEngine& e) { return e.census(); });
                 return row;
             })
        .def("flow", [](SharedEngine& self) { return to_array(self.use([](FieldEngine& e) { return e.flow(); })); })
        .def("read",
             [](SharedEngine& self, const std::string& name, const Nodes& nodes) {
                 const Register which = register_named(name);
                 return which == Register::heat ? read<uint16_t>(self, which, nodes)
                                                : read<uint8_t>(self, which, nodes);
             })
        .def("write",
             [](SharedEngine& self, const std::string& name, const Nodes& nodes, const py::array& values) {
                 const Register which = register_named(name);
                 (which == Register::heat ? write<uint16_t> : write<uint8_t>)(self, which, nodes, values);
             })
        .def("occupied",
             [](SharedEngine& self) { return to_array(self.use([](FieldEngine& e) { return e.state.occupied(); })); })
        .def("trace",
             [](SharedEngine& self) {
                 return to_arrays(self.use([](FieldEngine& e) {
                     const auto spin_at = [&](Site site) { return e.state.spin_at(site); };
                     return trace(e.state.layout.grid, spin_at, e.state.occupied());
                 }));
             })
        .def("live_tiles",
             [](SharedEngine& self) { return self.use([](FieldEngine& e) { return e.state.live_tiles(); }); })
        .def("snapshot", [](SharedEngine& self) { return self.use([](FieldEngine& e) { return e.state.snapshot(); }); })
        .def("restore", [](SharedEngine& self, const Snapshot& snapshot) {
            self.use([&](FieldEngine& e) { e.state.restore(snapshot); });
        });
}

}  // namespace hopfloom
