fragscope_layer(query USES model analysis report store SOURCES query.cpp result_table.cpp)
