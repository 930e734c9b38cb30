// SPDX-License-Identifier: MIT
// One of Rocket Chip's big cores, with its TileLink port and its trace brought out to the simulator.
package leakbench

import chisel3._
import freechips.rocketchip.config._
import freechips.rocketchip.diplomacy._
import freechips.rocketchip.diplomaticobjectmodel.logicaltree.GenericLogicalTreeNode
import freechips.rocketchip.interrupts._
import freechips.rocketchip.rocket.TracedInstruction
import freechips.rocketchip.subsystem._
import freechips.rocketchip.tile._
import freechips.rocketchip.tilelink._

class Board(implicit p: Parameters) extends LazyModule with BindingScope {
  // The addresses are those of supervisor/board.h.
  val ram = AddressSet(0x80000000L, 0x0fffffffL)
  val doorbell = AddressSet(0x10000000L, 0xfff)
  val block = TransferSizes(64, 64)
  val any = TransferSizes(1, 64)
  val word = TransferSizes(4, 8)
  val port = TLManagerNode(Seq(TLManagerPortParameters(
    Seq(
      TLManagerParameters(Seq(ram), regionType = RegionType.TRACKED, executable = true,
        supportsAcquireT = block, supportsAcquireB = block, supportsGet = any, supportsPutFull = any,
        supportsPutPartial = any, supportsArithmetic = word, supportsLogical = word),
      TLManagerParameters(Seq(doorbell), supportsGet = any, supportsPutFull = any, fifoId = Some(0))),
    beatBytes = 8, endSinkId = 1, minLatency = 1)))

  val tiles = p(RocketTilesKey)
  val tile = LazyModule(new RocketTile(
    tiles.head, RocketCrossingParams(), PriorityMuxHartIdFromSeq(tiles), new GenericLogicalTreeNode))
  val trace = BundleBridgeSink[Vec[TracedInstruction]]()

  port := tile.crossMasterPort()
  tile.intInwardNode := NullIntSource(num = tile.csrIntMap.size)
  Seq(tile.haltNode, tile.ceaseNode, tile.wfiNode).foreach(IntSinkNode(IntSinkPortSimple()) := _)
  trace := tile.traceNode

  lazy val module = new LazyModuleImp(this) {
    val bus = IO(chiselTypeOf(port.in.head._1))
    val retired = IO(Output(Bool()))
    val pc = IO(Output(UInt(64.W)))

    // With a register behind every input, Verilator evaluates the tile once a cycle and not thrice.
    val (tl, _) = port.in.head
    bus <> tl
    Seq(tl.a, tl.c, tl.e).foreach(_.ready := true.B)
    tl.b.valid := RegNext(bus.b.valid, false.B)
    tl.b.bits := RegNext(bus.b.bits)
    tl.d.valid := RegNext(bus.d.valid, false.B)
    tl.d.bits := RegNext(bus.d.bits)
    retired := RegNext(trace.bundle.head.valid && !trace.bundle.head.exception, false.B)
    pc := RegNext(trace.bundle.head.iaddr)
    tile.module.constants.hartid := 0.U
    tile.module.constants.reset_vector := ram.base.U
  }
}

class ThePapersCache extends Config((site, here, up) => {
  case RocketTilesKey => up(RocketTilesKey, site).map(t => t.copy(dcache = t.dcache.map(_.copy(nWays = 8))))
  case MonitorsEnabled => false
})

object Elaborate extends App {
  val config = new ThePapersCache ++ new WithNBigCores(1) ++ new BaseSubsystemConfig

  Driver.execute(args, () => LazyModule(new Board()(config)).module)
}
