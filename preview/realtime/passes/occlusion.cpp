#include "preview/realtime/passes/occlusion.h"

#include <array>
#include <glm/matrix.hpp>

namespace milkink {
namespace {

void draw_surfaces(const Stage& stage, const Eye& eye, bool with_glass, gl::Programs& programs) {
  const auto use = [&](const char* defines) -> const gl::Program& {
    const gl::Program& program = programs.use("mesh.vert", "surfaces.frag", defines);
    set_eye(program, eye, 0);
    return program.set("u_view_from_world", glm::transpose(eye.axes));
  };
  const gl::Program& program = use("");
  for (const Thing& thing : stage.things()) {
    const float pixels = eye.pixels_across(thing.bounds);
    const bool glass =
        thing.vessel != nullptr ? !thing.vessel->material->opaque : thing.object->surface.finish == Finish::kGlass;
    if (pixels == 0 || (glass && !with_glass)) continue;
    thing.draw(program, eye, pixels);
  }
  if (stage.scene().floor) stage.draw_floor(use("FLOOR"));
}

}  // namespace

const gl::Texture& Occlusion::draw(const Stage& stage, const Eye& eye, const Asked& asked, const gl::Texture& depth,
                                   gl::Programs& programs) {
  gl::TextureShape shape = {.size = eye.size, .format = GL_R32F, .filter = gl::Filter::kNearest};
  estimate_.reshape(shape);
  if (asked.mode == OcclusionMode::kNone) {
    framebuffer_.draw_into({&estimate_});
    gl::clear(vec4(1));
    return estimate_;
  }
  half_blurred_.reshape(shape);
  shape.format = GL_RGBA32F;
  surfaces_.reshape(shape);
  framebuffer_.draw_into({&surfaces_}, {&depth});
  gl::clear(vec4(0));
  draw_surfaces(stage, eye, asked.with_glass, programs);

  const auto cover = [&](const gl::Program& program, const gl::Texture& target) {
    framebuffer_.draw_into({&target});
    program.set("u_surfaces", surfaces_)
        .set("u_lens", eye.lens)
        .set("u_radius_mm", asked.radius_mm)
        .set("u_pass", asked.pass);
    programs.cover_viewport();
  };
  constexpr std::array kDefines = {"", "SPHERE", "HEMISPHERE", "HORIZON"};
  cover(programs.use("screen.vert", "occlusion.frag", kDefines[static_cast<int>(asked.mode)]), estimate_);
  const gl::Program& blur = programs.use("screen.vert", "occlusion_blur.frag");
  cover(blur.set("u_open", estimate_).set("u_step", vec2(1, 0)), half_blurred_);
  cover(blur.set("u_open", half_blurred_).set("u_step", vec2(0, 1)), estimate_);
  return estimate_;
}

}  // namespace milkink
