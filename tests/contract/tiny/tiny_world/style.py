import hopfloom as hl

INK = hl.count_colouring("Ink", lambda world, nodes: world.read("ink", nodes), "magma", 255)
STYLE = hl.Style(hl.View, {"ink": INK}, hl.plain_skin, tools={}, charted="present")
