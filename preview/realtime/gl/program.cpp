#include "preview/realtime/gl/program.h"

#include <array>
#include <set>

#include "core/base/text.h"
#include "preview/realtime/gl/context.h"

namespace milkink {
std::string_view shader_text(std::string_view file_name);  // made by milkink_embed()
}

namespace milkink::gl {
namespace {

// SHARED is the word of core/optics/glsl.h.
constexpr std::string_view kPreamble = "#version 410 core\n#define SHARED\n";
/// What OpenGL 4.1 promises a shader. Mesa's software renderer has more, and would let an excess go unseen.
constexpr int kMostSamplers = 16;

void append_file(std::string& source, std::string_view name, std::set<std::string_view>& seen) {
  if (!seen.insert(name).second) return;
  const std::string_view text = shader_text(name);
  if (text.empty()) throw Error("The shader {} is not in this build. Build milkink again.", name);
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with("#include \"")) {
      append_file(source, split(line, '"')[1], seen);
    } else {
      // GLSL 4.10 has only ASCII, even in comments, and ours have such signs as π.
      source.append(line.substr(0, line.find("//"))).push_back('\n');
    }
  }
}

void attach_shader(GLuint program, GLenum stage, std::string_view name, const std::string& defines) {
  std::string source(kPreamble);
  for (const std::string_view word : split(defines, ' ')) {
    const std::vector<std::string_view> parts = split(word, '=');
    if (!word.empty()) source += fmt::format("#define {} {}\n", parts[0], parts.size() > 1 ? parts[1] : "1");
  }
  std::set<std::string_view> seen;
  append_file(source, name, seen);

  const GLuint shader = glCreateShader(stage);
  const char* text = source.c_str();
  glShaderSource(shader, 1, &text, nullptr);
  glCompileShader(shader);
  glAttachShader(program, shader);
  glDeleteShader(shader);  // it lives on while it is attached
  GLint compiled = 0;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  if (compiled != 0) return;
  std::array<char, 2048> log{};
  glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
  throw unusable(fmt::format("the driver refused the shader {}: {}", name, trim(log.data())));
}

bool is_sampler(GLenum type) {
  return type == GL_SAMPLER_2D || type == GL_SAMPLER_CUBE || type == GL_SAMPLER_2D_ARRAY_SHADOW;
}

}  // namespace

Program::Program(std::string_view vertex, std::string_view fragment, const std::string& defines)
    : id_(glCreateProgram()) {
  attach_shader(id_, GL_VERTEX_SHADER, vertex, defines);
  attach_shader(id_, GL_FRAGMENT_SHADER, fragment, defines);
  glLinkProgram(id_);
  GLint linked = 0, count = 0, last_unit = 0;
  glGetProgramiv(id_, GL_LINK_STATUS, &linked);
  std::array<char, 2048> text{};
  if (linked == 0) {
    glGetProgramInfoLog(id_, text.size(), nullptr, text.data());
    throw unusable(fmt::format("the driver could not link the shader {}: {}", fragment, trim(text.data())));
  }
  use();
  glGetProgramiv(id_, GL_ACTIVE_UNIFORMS, &count);
  for (GLint i = 0; i < count; ++i) {
    GLint length = 0;
    GLenum type = 0;
    glGetActiveUniform(id_, i, text.size(), nullptr, &length, &type, text.data());
    const Uniform uniform{glGetUniformLocation(id_, text.data()), is_sampler(type) ? ++last_unit : 0};
    if (uniform.unit != 0) glUniform1i(uniform.location, uniform.unit);
    uniforms_.emplace(split(text.data(), '[')[0], uniform);
  }
  if (last_unit > kMostSamplers) throw Error("The shader {} reads over {} textures.", fragment, kMostSamplers);
}

Program::Uniform Program::find(std::string_view name) const {
  const auto found = uniforms_.find(name);
  return found == uniforms_.end() ? Uniform() : found->second;
}

const Program& Program::set(std::string_view name, int value) const {
  glUniform1i(find(name).location, value);
  return *this;
}

const Program& Program::set(std::string_view name, float value) const {
  glUniform1f(find(name).location, value);
  return *this;
}

const Program& Program::set(std::string_view name, vec2 value) const {
  glUniform2fv(find(name).location, 1, &value.x);
  return *this;
}

const Program& Program::set(std::string_view name, vec3 value) const { return set(name, std::span(&value, 1)); }

const Program& Program::set(std::string_view name, vec4 value) const {
  glUniform4fv(find(name).location, 1, &value.x);
  return *this;
}

const Program& Program::set(std::string_view name, const mat3& value) const {
  glUniformMatrix3fv(find(name).location, 1, GL_FALSE, &value[0].x);
  return *this;
}

const Program& Program::set(std::string_view name, const mat4& value) const {
  glUniformMatrix4fv(find(name).location, 1, GL_FALSE, &value[0].x);
  return *this;
}

const Program& Program::set(std::string_view name, std::span<const vec3> values) const {
  glUniform3fv(find(name).location, static_cast<GLsizei>(values.size()), &values.front().x);
  return *this;
}

const Program& Program::set(std::string_view name, const Texture& texture) const {
  if (const GLint unit = find(name).unit; unit != 0) {
    glActiveTexture(GL_TEXTURE0 + unit);
    texture.bind();
  }
  return *this;
}

const Program& Programs::use(std::string_view vertex, std::string_view fragment, const std::string& defines) {
  const std::string key = fmt::format("{} {} {}", vertex, fragment, defines);
  const Program& program = programs_.try_emplace(key, vertex, fragment, defines).first->second;
  program.use();
  return program;
}

void Programs::cover_viewport() const {
  glBindVertexArray(no_vertices_);
  glDrawArrays(GL_TRIANGLES, 0, 3);
}

}  // namespace milkink::gl
