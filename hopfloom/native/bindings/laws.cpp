#include <sstream>

#include "bindings/arrays.hpp"
#include "laws/engine.hpp"

namespace hopfloom {
namespace {

using SharedLaw = Shared<laws::Engine>;
using Columns = std::vector<int>;
constexpr const char* kernel_name = "hopfloom.law_kernel";

// The capsule's name goes on to say what its machine code expects, so that it is never given anything else.
laws::Program make_program(const py::capsule& kernel, const std::vector<std::tuple<Columns, Columns, Columns>>& passes,
                           const Array<int32_t>& scalars, bool keeps_vacuum, bool reads_in_last_stage) {
    laws::Program program{.scalars = {0}, .keeps_vacuum = keeps_vacuum, .reads_in_last_stage = reads_in_last_stage};
    std::string name;
    py::ssize_t scalar_count = -1;
    std::istringstream words(kernel.name() ? kernel.name() : "");
    words >> name >> program.sums >> program.widths >> program.fixed >> scalar_count;
    require(words && name == kernel_name, "not a law's kernel");
    for (int64_t offset; words >> offset;) program.offsets.push_back(offset);
    require(program.sums >= 0 && program.sums <= laws::max_sums, "too many sums");
    require(scalars.size() == scalar_count, "the kernel takes another number of scalars");
    program.kernel = reinterpret_cast<laws::Kernel>(kernel.get_pointer());
    program.scalars.insert(program.scalars.end(), scalars.data(), scalars.data() + scalars.size());
    for (const auto& [stores, totals, peaks] : passes) program.passes.push_back({stores, totals, peaks});
    return program;
}

// The rows of sums, and None or the failure as (ticks finished, pass, tile).
template <class Work>
py::tuple rows_from(SharedLaw& self, const laws::Program& program, int count, Work work) {
    require(count >= 0 && count <= 1 << 20, "too many ticks at once");
    Array<double> rows({count, program.sums});
    const std::span out(rows.mutable_data(), rows.size());
    std::ranges::fill(out, 0);
    const auto failure = self.use([&](laws::Engine& engine) { return work(engine, out); });
    if (!failure) return py::make_tuple(rows, py::none());
    return py::make_tuple(rows, py::make_tuple(failure->tick, failure->pass, failure->tile));
}

}  // namespace

void bind_laws(py::module_& module) {
    module.attr("LAW_TILE") = laws::tile_places;
    module.attr("LAW_KERNEL") = kernel_name;

    module.def("law_offsets", [](const Grid& grid) { return laws::Padding(grid).offsets; });

    py::class_<laws::Program>(module, "LawProgram").def(py::init(&make_program));

    py::class_<SharedLaw>(module, "LawEngine")
        .def(py::init<const Grid&, const std::vector<std::pair<int, uint32_t>>&, int>())
        .def("plane",  // views of its bytes and of its tiles' masks, which hold until the next tick
             [](const py::object& owner, int number) {
                 require(py::isinstance<SharedLaw>(owner), "not a law's engine");
                 const auto [bytes, size, live, tiles] = owner.cast<SharedLaw&>().use([&](laws::Engine& engine) {
                     laws::Plane& plane = engine.plane(number);
                     const auto count = py::ssize_t(plane.live.size());
                     return std::tuple(plane.data(), count * laws::tile_places * plane.bytes, plane.live.data(), count);
                 });
                 return py::make_tuple(Array<uint8_t>(size, bytes, owner), Array<laws::Mask>(tiles, live, owner));
             })
        .def("advance",
             [](SharedLaw& self, laws::Program program, int32_t tick, int count) {
                 program.scalars[0] = tick;
                 return rows_from(self, program, count, [&](laws::Engine& engine, auto rows) {
                     return engine.advance(program, count, rows);
                 });
             })
        .def("take_readings", [](SharedLaw& self, const laws::Program& program) {
            return rows_from(self, program, 1,
                             [&](laws::Engine& engine, auto row) { return engine.take_readings(program, row); });
        });
}

}  // namespace hopfloom
