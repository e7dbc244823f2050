#include "topology/diagrams.hpp"

#include "bindings/arrays.hpp"

namespace hopfloom {
namespace {

using Lists = std::vector<std::vector<int>>;
using Code = std::pair<Lists, std::vector<int>>;

// Refuses a Gauss code that cannot be drawn in the plane, since the moves rely on its faces.
Diagram checked(const Lists& strands, const std::vector<int>& signs) {
    Diagram diagram{strands, signs};
    require(is_planar(diagram), "the diagram is not planar");
    return diagram;
}

}  // namespace

void bind_diagrams(py::module_& module) {
    module.def("untangle", [](const Lists& strands, const std::vector<int>& signs, int patience) {
        return without_gil([&] {
            Diagram diagram = checked(strands, signs);
            simplify(diagram);
            untangle(diagram, patience);
            return Code(diagram.strands, diagram.signs);
        });
    });

    module.def("split", [](const Lists& strands, const std::vector<int>& signs) {
        return without_gil([&] {
            std::vector<std::pair<std::vector<int>, std::vector<Code>>> pieces;
            for (const Piece& piece : split(checked(strands, signs))) {
                auto& factors = pieces.emplace_back(piece.strands, std::vector<Code>()).second;
                for (const Diagram& factor : piece.factors) factors.emplace_back(factor.strands, factor.signs);
            }
            return pieces;
        });
    });

    module.def("colourings", [](const Lists& strands, const std::vector<int>& signs, const Lists& quandle) {
        return without_gil([&] { return colourings({strands, signs}, quandle); });
    });
}

}  // namespace hopfloom
