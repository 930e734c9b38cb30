# SPDX-License-Identifier: MIT
format: 1
name: fase-rocket
summary: Rocket's whole tile, with the FASe paper's data cache, without and with FASe.
top: RocketTile
forms:
  baseline: []
  fase: [fase.patch]
published:
  source: FASe, table 2, by Vivado 2017.1 for a ZCU102
  modules:
    RocketTile: {baseline: [30953, 13916], fase: [30997, 13991]}
    Rocket: {baseline: [5451, 2004], fase: [5457, 2067]}
    DCache: {baseline: [2820, 2596], fase: [2877, 2607]}
    Frontend: {baseline: [4844, 4751], fase: [4861, 4751]}
