# The cores in other sizes, and as the netlists that Yosys makes of them for the ECP5.
set(variants ${CMAKE_CURRENT_BINARY_DIR})
lanewise_core(split ${variants}/small OPTIMISATION -O1 PARAMETERS UNITS=3 CLASSES=4 COUNT_BITS=8)
lanewise_core(align ${variants}/small OPTIMISATION -O1 PARAMETERS ARRAYS=2 CELLS=3 INTERLEAVE=4 ADDRESS_BITS=9)
lanewise_core(split ${variants}/wide OPTIMISATION -O1 PARAMETERS UNITS=16 CLASSES=10 COUNT_BITS=22)
lanewise_core(align ${variants}/wide OPTIMISATION -O1 PARAMETERS ARRAYS=4 CELLS=9 INTERLEAVE=2 SCORE_BITS=15 ADDRESS_BITS=16)

find_program(YOSYS yosys REQUIRED)

function(lanewise_netlist_core kind)
  set(netlist ${variants}/${kind}_netlist.v)
  lanewise_core_sources(${kind} sources)
  list(JOIN sources " " files)
  list(TRANSFORM ARGN REPLACE "(.*)=(.*)" "-chparam \\1 \\2")
  list(JOIN ARGN " " parameters)
  add_custom_command(
    OUTPUT ${netlist}
    COMMAND ${YOSYS} -q -q -p "read_verilog -defer -sv ${files}" -p "hierarchy -top lw_${kind}_core ${parameters}"
            -p "script ${PROJECT_SOURCE_DIR}/rtl/ecp5.ys" -p "script ${CMAKE_CURRENT_SOURCE_DIR}/open_cells.ys"
            -p "write_verilog -noattr ${netlist}"
    DEPENDS ${sources} ${PROJECT_SOURCE_DIR}/rtl/ecp5.ys open_cells.ys
    VERBATIM)
  lanewise_core(${kind} ${variants}/netlist OPTIMISATION -O0 SOURCES ${netlist} ${CMAKE_CURRENT_SOURCE_DIR}/ecp5_blocks.sv
                FLAGS -Wno-lint -Wno-style -Wno-UNOPTFLAT)
endfunction()

lanewise_netlist_core(split UNITS=2 CLASSES=4 COUNT_BITS=8)
lanewise_netlist_core(align ARRAYS=1 CELLS=2 ADDRESS_BITS=12)
