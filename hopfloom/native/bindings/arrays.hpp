// Between NumPy arrays and C++ containers.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cstring>
#include <optional>
#include <vector>

#include "bindings/gil.hpp"
#include "common/grid.hpp"
#include "render/render.hpp"

namespace hopfloom {

namespace py = pybind11;

// An argument that is strided or misaligned arrives as a copy.
template <class T>
using Array = py::array_t<T, int{py::array::c_style} | py::detail::npy_api::NPY_ARRAY_ALIGNED_>;
using Nodes = std::optional<Array<NodeId>>;  // all of them, if none are given

// A copy, so that no Python thread can change it between a check and its use.
template <class T>
std::vector<T> to_vector(const Array<T>& array) {
    return {array.data(), array.data() + array.size()};
}

template <class T>
std::vector<std::vector<std::array<T, 3>>> to_curves(const std::vector<Array<T>>& arrays) {
    std::vector<std::vector<std::array<T, 3>>> curves;
    for (const auto& array : arrays) {
        require(array.ndim() == 2 && array.shape(0) > 0 && array.shape(1) == 3, "a curve has shape (n, 3)");
        std::memcpy(curves.emplace_back(array.shape(0)).data(), array.data(), array.nbytes());
    }
    return curves;
}

template <class T>
Array<T> to_array(const std::vector<T>& values) {
    return Array<T>(py::ssize_t(values.size()), values.data());
}

template <class T>
Array<T> to_array(const std::vector<std::array<T, 3>>& points) {
    return Array<T>({py::ssize_t(points.size()), py::ssize_t{3}}, reinterpret_cast<const T*>(points.data()));
}

template <class T>
py::list to_arrays(const std::vector<std::vector<T>>& lists) {
    py::list arrays;
    for (const auto& list : lists) arrays.append(to_array(list));
    return arrays;
}

// A row of `Reading`'s whole numbers for each tick.
template <class Reading>
Array<int64_t> readings(int count) {
    require(count >= 0 && count <= 1 << 20, "too many ticks at once");
    return Array<int64_t>({count, int(sizeof(Reading) / sizeof(int64_t))});
}

inline Pixels pixels_of(const Array<uint8_t>& array, uint8_t* data) {
    require(array.ndim() == 3 && array.shape(2) == 4 && array.size() > 0, "a picture has shape (height, width, 4)");
    require(std::max(array.shape(0), array.shape(1)) <= max_side && array.size() < INT32_MAX,
            "the picture is too large");
    return {data, int(array.shape(1)), int(array.shape(0))};
}

void bind_field(py::module_&);
void bind_laws(py::module_&);
void bind_gas(py::module_&);
void bind_pulse(py::module_&);
void bind_topology(py::module_&);
void bind_diagrams(py::module_&);
void bind_weave(py::module_&);
void bind_stories(py::module_&);
void bind_render(py::module_&);

}  // namespace hopfloom
