fragscope_layer(query USES model analysis report store SOURCES
    budget.cpp costly_calls.cpp packed_cells.cpp query.cpp result_table.cpp)
