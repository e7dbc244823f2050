#include <bit>

#include "bindings/arrays.hpp"
#include "pulse/blur.hpp"
#include "pulse/law.hpp"
#include "pulse/rings.hpp"

namespace hopfloom {
namespace pulse {
namespace {

using Bytes = Array<uint8_t>;
using Pair = std::array<double, 2>;

// The records of a NumPy array whose dtype has the layout of `Record`, in place.
template <class Record>
std::span<Record> records(const py::array& array) {
    require(array.dtype().kind() == 'V' && !array.dtype().attr("hasobject").cast<bool>() &&
                array.itemsize() == sizeof(Record) && array.ndim() == 1 && array.size() < INT32_MAX &&
                array.flags() & py::array::c_style && uintptr_t(array.data()) % alignof(Record) == 0,
            "these are not the records that were expected");
    require(std::is_const_v<Record> || array.writeable(), "these records are read-only");
    return {static_cast<Record*>(const_cast<void*>(array.data())), size_t(array.size())};
}

// An array with one `Value` for each cell. This touches no reference count, so it needs no GIL.
template <class Value, class Number>
Value* per_cell(const Space& space, const Array<Number>& array) {
    require(array.size() * sizeof(Number) == space.cells() * sizeof(Value), "an array does not fit the field");
    return reinterpret_cast<Value*>(const_cast<Number*>(array.data()));
}

template <class Number>
Array<Number> sheet(const Space& space, int depth = 0) {
    return depth ? Array<Number>({space.side, space.side, depth}) : Array<Number>({space.side, space.side});
}

void bind_law(py::module_& module) {
    py::class_<Law> law(module, "PulseLaw");
    law.def(py::init([](int side, double gravity, double light, uint64_t seed, uint64_t tick, int threads) {
        require(side >= 4 && side <= 4096 && std::has_single_bit(unsigned(side)), "a side is a power of two");
        require(gravity >= 0 && light > 0 && threads >= 1 && threads <= max_threads, "a constant is out of range");
        return Law{{side}, gravity, light, seed, tick, threads, {}};
    }));
    law.def_readonly("side", &Law::side).def_readonly("gravity", &Law::gravity).def_readonly("light", &Law::light);
    law.def_property_readonly("caps", [](const Law& self) {
        return std::array{self.caps.speed, self.caps.fall, self.caps.orbit, self.caps.push};
    });
    law.def_property_readonly("capped", [](const Law& self) {
        return Pair{self.caps.momentum.x, self.caps.momentum.y};
    });
    law.def("horizon",
            [](const Law& self, const Array<double>& mass) { return py::vectorize(&Law::horizon)(&self, mass); });

    law.def("rand", [](const Law& self, int purpose, const Array<int64_t>& ids) {
        Array<double> values(ids.size());
        std::transform(ids.data(), ids.data() + ids.size(), values.mutable_data(), self.chance(purpose));
        return values;
    });

    law.def("pulse", [](const Law& self, const Bytes& state, const Bytes& exposure, const Bytes& lineage,
                        const Array<float>& flow, Pair dither, double fold_chance) {
        const auto cells = [&](const Bytes& a, const Bytes& b, const Bytes& c) {
            return Cells{per_cell<uint8_t>(self, a), per_cell<uint8_t>(self, b), per_cell<Colour>(self, c)};
        };
        Bytes carried = sheet<uint8_t>(self), flipped = sheet<uint8_t>(self);
        Bytes exposed = sheet<uint8_t>(self), inherited = sheet<uint8_t>(self, 3);
        const Cells from = cells(state, exposure, lineage), to = cells(carried, exposed, inherited);
        without_gil([&, u = per_cell<Flow>(self, flow), next = flipped.mutable_data()] {
            self.carry(from, to, u, {dither[0], dither[1]});
            self.flip(to, next, fold_chance);
        });
        return py::make_tuple(carried, flipped, exposed, inherited);
    });

    law.def("deposit", [](const Law& self, const py::array& bodies, const py::array& wells, double time) {
        auto mesh = sheet<double>(self, 3), total = sheet<double>(self);
        const Vector mean = without_gil([&, b = records<Body>(bodies), w = records<Body>(wells)] {
            return self.deposit(b, w, time, per_cell<Deposit>(self, mesh), per_cell<double>(self, total));
        });
        return py::make_tuple(mesh, total, Pair{mean.x, mean.y});
    });

    law.def("kick", [](Law& self, const py::array& bodies, const py::array& wells, const Array<double>& mesh,
                       const Array<double>& potential, double step, double viscosity, Pair turn, Pair mean) {
        without_gil([&, b = records<Body>(bodies), w = records<Body>(wells)] {
            const Kick kick{step, viscosity, turn[0], turn[1], {mean[0], mean[1]}};
            self.kick(b, w, per_cell<Deposit>(self, mesh), per_cell<double>(self, potential), kick);
        });
    });

    law.def("merge", [](const Law& self, const py::array& bodies, const Array<double>& mesh, double sticking) {
        const Bodies all = records<Body>(bodies);
        return to_array(without_gil([&] { return self.merge(all, per_cell<Deposit>(self, mesh), sticking); }));
    });

    law.def("swallow", [](Law& self, const py::array& bodies, const py::array& wells) {
        without_gil([&, b = records<Body>(bodies), w = records<Body>(wells)] { self.swallow(b, w); });
    });

    law.def("inspiral", [](Law& self, const py::array& wells) {
        without_gil([&, w = records<Body>(wells)] { self.inspiral(w); });
    });

    law.def("compact", [](Law& self, const py::array& bodies) {
        const Census found = without_gil([&, b = records<Body>(bodies)] { return self.compact(b); });
        return py::make_tuple(found.count, found.stars, found.mass, Pair{found.momentum.x, found.momentum.y});
    });

    law.def("swirl", [](Law& self, const py::array& wells) {
        auto flow = sheet<float>(self, 2);
        auto inside = sheet<bool>(self);
        without_gil(
            [&, w = records<Body>(wells)] { self.swirl(w, per_cell<Flow>(self, flow), per_cell<bool>(self, inside)); });
        return py::make_tuple(flow, inside);
    });

    law.def("glow", [](const Law& self, const py::array& clusters) {
        auto glow = sheet<float>(self);
        without_gil([&, c = records<Body>(clusters)] { self.glow(c, per_cell<float>(self, glow)); });
        return glow;
    });

    law.def("starlight", [](const Law& self, const py::array& bodies) {
        Array<float> planes({3, self.side, self.side});
        without_gil([&, b = records<Body>(bodies), out = planes.mutable_data()] { self.starlight(b, out); });
        return planes;
    });

    law.def("nearest", [](const Law& self, double x, double y, const py::array& wells, bool by_pull) {
        return self.nearest({x, y}, records<Body>(wells), by_pull);
    });
}

void bind_rings(py::module_& module) {
    constexpr int max_ring_side = 4096;
    constexpr double latest = 1e10;  // so that rounding cannot move a ring past the margin of its marks
    module.attr("MAX_RING_SIDE") = max_ring_side;
    py::class_<Rings> rings(module, "Rings");
    rings.def(py::init([](int columns, int rows, double period, double speed, double eps, int max_rings) {
        require(std::min(columns, rows) >= 2 && std::max(columns, rows) <= max_ring_side, "a side is out of range");
        require(period >= 1e-3 && period <= latest && speed >= 0 && speed <= 1e4 && eps >= 0 && eps <= 1e4 &&
                    max_rings >= 0 && max_rings <= 1024,
                "a setting of the rings is out of range");
        return Rings{columns, rows, period, speed, eps, max_rings};
    }));

    rings.def("depths", [](const Rings& self, const py::array& given, double time, int threads) {
        const auto view = records<const Source>(given);
        const std::vector<Source> sources(view.begin(), view.end());
        const auto fits = [](double value) { return std::abs(value) <= latest; };
        for (const auto [x, y, born] : sources) require(fits(x) && fits(y) && fits(born), "a source is out of range");
        require(fits(time) && threads >= 1, "the time or the threads are out of range");
        Array<int32_t> depths({self.rows, self.columns});
        without_gil([&, out = depths.mutable_data()] { self.depths(sources, time, threads, out); });
        return depths;
    });

    rings.def("remember", [](const Rings& self, const py::array& seen, const Array<int32_t>& depths, double time,
                             double beat, double earlier_beat) {
        require(depths.size() == self.columns * self.rows, "the depths do not fit the field");
        const auto now = without_gil([&, before = records<const Sighting>(seen)] {
            return self.remember(before, depths.data(), time, beat, earlier_beat);
        });
        return py::array(seen.dtype(), py::ssize_t(now.size()), now.data());
    });
}

void bind_blur(py::module_& module) {
    module.def("blur", [](const Array<float>& planes, const std::vector<Gaussian>& gaussians,
                          const std::string& instruction_set, int threads) {
        require(planes.ndim() == 3 && planes.shape(1) == planes.shape(2) && planes.shape(1) <= 4096,
                "the planes have shape (n, side, side)");
        Array<float> blurred({planes.shape(0), planes.shape(1), planes.shape(2)});
        without_gil([&, all = std::span(planes.data(), size_t(planes.size())), out = blurred.mutable_data()] {
            blur(all, int(planes.shape(1)), gaussians, instruction_set, threads, out);
        });
        return blurred;
    });
}

}  // namespace
}  // namespace pulse

void bind_pulse(py::module_& module) {
    module.attr("FULL_MASS") = pulse::full_mass;
    pulse::bind_law(module);
    pulse::bind_rings(module);
    pulse::bind_blur(module);
}

}  // namespace hopfloom
