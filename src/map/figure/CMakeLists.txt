file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(lanewise PRIVATE ${sources})
