#pragma once

#include <glm/mat4x4.hpp>
#include <map>
#include <string>
#include <string_view>

#include "preview/realtime/gl/objects.h"

namespace milkink {
using glm::mat4;
}

namespace milkink::gl {

/// A linked pair of shaders. Uniforms go to the program in use, and one that it does not have is passed over, since
/// a variant's compiler drops those that it does not need.
class Program {
 public:
  /// Takes the names of two embedded files. They may `#include "name"` others, each of which is read once.
  Program(std::string_view vertex, std::string_view fragment, const std::string& defines);
  ~Program() { glDeleteProgram(id_); }
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  void use() const { glUseProgram(id_); }

  const Program& set(std::string_view name, int value) const;
  const Program& set(std::string_view name, float value) const;
  const Program& set(std::string_view name, vec2 value) const;
  const Program& set(std::string_view name, vec3 value) const;
  const Program& set(std::string_view name, vec4 value) const;
  const Program& set(std::string_view name, const mat3& value) const;
  const Program& set(std::string_view name, const mat4& value) const;
  const Program& set(std::string_view name, std::span<const vec3> values) const;
  const Program& set(std::string_view name, const Texture& texture) const;

 private:
  struct Uniform {
    GLint location = -1, unit = 0;
  };
  Uniform find(std::string_view name) const;

  GLuint id_;
  std::map<std::string, Uniform, std::less<>> uniforms_;
};

/// Compiles each variant when it is first asked for. A software renderer runs both sides of every branch, so what a
/// scene does not need is left out by `defines` instead.
class Programs {
 public:
  /// `defines` holds words such as "TRACED SHADOWS LIGHTS=2".
  const Program& use(std::string_view vertex, std::string_view fragment, const std::string& defines = "");

  /// Draws one triangle over the whole viewport, for a program whose vertex shader is screen.vert.
  void cover_viewport() const;

 private:
  std::map<std::string, Program> programs_;
  Name no_vertices_{glGenVertexArrays, glDeleteVertexArrays};
};

}  // namespace milkink::gl
