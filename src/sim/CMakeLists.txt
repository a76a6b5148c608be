file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
target_sources(lanewise PRIVATE ${sources})
file(GLOB_RECURSE parts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cl *.js *.css *.html)
lanewise_embed(lanewise ${parts})
