#include <bit>
#include <mutex>

#include "bindings/arrays.hpp"
#include "gas/engine.hpp"
#include "render/volume.hpp"

namespace hopfloom {
namespace {

// An engine that Python threads take turns at, with the GIL released.
struct SharedGas {
    SharedGas(const Grid& grid, const std::string& kernel, const std::string& instruction_set, int threads,
              uint32_t seed)
        : engine(grid, kernel, instruction_set, threads, seed) {}

    template <class Work>
    auto use(Work work) {
        return without_gil([&] {
            const std::lock_guard lock(turn);
            return work(engine);
        });
    }

    gas::Engine engine;
    std::mutex turn;
};

using Nodes = std::optional<Array<NodeId>>;
using Values = std::array<int, sizeof(gas::Settings) / sizeof(int)>;

gas::Selection selection(const Nodes& nodes) { return nodes ? gas::Selection(to_vector(*nodes)) : std::nullopt; }

Array<int64_t> readings(int count) {
    require(count >= 0 && count <= 1 << 20, "too many ticks at once");
    return Array<int64_t>({count, int(sizeof(gas::Reading) / sizeof(int64_t))});
}

Array<int> velocities() { return Array<int>({gas::channels, 3}, &gas::velocity[0][0]); }

Lens lens_of(const std::array<Vector, 4>& frame, float focal) {
    return {frame[0], frame[1], frame[2], frame[3], focal};
}

void bind_volume(py::module_& module) {
    module.def(
        "draw_balls",
        [](Array<uint8_t> picture, const Grid& grid, const std::array<Vector, 4>& frame, float focal,
           const Array<NodeId>& nodes, const Array<float>& radii, const Array<uint8_t>& tints,
           const Array<uint8_t>& glows, int threads) {
            const Pixels onto = pixels_of(picture, picture.mutable_data());
            const Balls balls{to_vector(nodes), to_vector(radii), to_vector(tints), to_vector(glows)};
            Array<float> depths({onto.height, onto.width});
            without_gil([&, out = depths.mutable_data()] {
                draw_balls(onto, out, grid, lens_of(frame, focal), balls, threads);
            });
            return depths;
        },
        py::arg().noconvert(), py::arg(), py::arg(), py::arg(), py::arg(), py::arg(), py::arg(), py::arg(), py::arg());

    module.def(
        "draw_fog",
        [](Array<uint8_t> picture, const Grid& grid, const std::array<Vector, 4>& frame, float focal,
           const Array<uint8_t>& colours, float gain, const std::optional<Array<float>>& depths, int threads) {
            const Pixels onto = pixels_of(picture, picture.mutable_data());
            require(!depths || 4 * depths->size() == picture.size(), "each pixel needs a depth");
            const Fog fog{to_vector(colours), gain};
            const float* const solid = depths ? depths->data() : nullptr;
            without_gil([&] { draw_fog(onto, solid, grid, lens_of(frame, focal), fog, threads); });
        },
        py::arg().noconvert(), py::arg(), py::arg(), py::arg(), py::arg(), py::arg(), py::arg(), py::arg());
}

}  // namespace

void bind_gas(py::module_& module) {
    bind_volume(module);
    module.def("gas_velocities", &velocities);

    py::class_<gas::Snapshot>(module, "GasSnapshot").def_property_readonly("nbytes", &gas::Snapshot::bytes);

    py::class_<SharedGas>(module, "GasEngine")
        .def(py::init<const Grid&, const std::string&, const std::string&, int, uint32_t>())
        .def("advance",
             [](SharedGas& self, int64_t tick, int count, const Values& settings) {
                 auto rows = readings(count);
                 const std::span out(reinterpret_cast<gas::Reading*>(rows.mutable_data()), count);
                 self.use([&](gas::Engine& e) { e.advance(tick, std::bit_cast<gas::Settings>(settings), out); });
                 return rows;
             })
        .def("census",
             [](SharedGas& self) {
                 auto row = readings(1);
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
