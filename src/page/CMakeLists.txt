file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(lanewise PRIVATE ${sources})
file(GLOB parts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} kit/*.js kit/*.css kit/*.html)
lanewise_embed(lanewise ${parts})
