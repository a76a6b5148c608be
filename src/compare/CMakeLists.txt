file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(lanewise PRIVATE ${sources})
file(GLOB_RECURSE parts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.js *.css *.html)
lanewise_embed(lanewise ${parts})
