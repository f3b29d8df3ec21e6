milkink_library(export PUBLIC milkink_scene PRIVATE nlohmann_json::nlohmann_json)
set(optics ${PROJECT_SOURCE_DIR}/core/optics)
milkink_embed(milkink_export page_source page.html page.js page.frag ../scene/tone.glsl
              ${optics}/fresnel.glsl ${optics}/lathe.glsl ${optics}/layer.glsl)
