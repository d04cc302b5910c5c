import sortedBTree from "sorted-btree"
import bulkModule from "sorted-btree/extended/bulkLoad.js"
import diffModule from "sorted-btree/extended/diffAgainst.js"

// Node hands over a CommonJS module whole, while bundlers unwrap its default export.
export const BTree = "default" in sortedBTree ? sortedBTree.default : sortedBTree
export type BTree<K, V> = InstanceType<typeof BTree<K, V>>

export const diffAgainst = "default" in diffModule ? diffModule.default : diffModule

export const { bulkLoad } = bulkModule
