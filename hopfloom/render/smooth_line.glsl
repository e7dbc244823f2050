//VTK::System::Dec
// A geometry shader that widens a line into a strip, whose edges the fragment shader fades by `fromMiddle`.
// In software this costs a small part of what multisampling does.
//VTK::CustomUniforms::Dec
//VTK::Color::Dec

layout(lines) in;
layout(triangle_strip, max_vertices = 4) out;
out float fromMiddle;  // in pixels

void main() {
  vec2 along = (gl_in[1].gl_Position.xy / gl_in[1].gl_Position.w - gl_in[0].gl_Position.xy / gl_in[0].gl_Position.w) * pictureSize;
  vec2 across = vec2(-along.y, along.x) / max(length(along), 1e-6) * 2.0 / pictureSize;
  for (int corner = 0; corner < 4; corner++) {
    int i = corner / 2;
    //VTK::Color::Impl
    fromMiddle = (corner % 2 == 0 ? -1.0 : 1.0) * (halfWidth + 0.5);
    gl_Position = gl_in[i].gl_Position + vec4(across * fromMiddle * gl_in[i].gl_Position.w, 0.0, 0.0);
    EmitVertex();
  }
  EndPrimitive();
}
