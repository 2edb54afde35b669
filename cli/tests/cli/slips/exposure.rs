//! What a deployment shows to the network, and to whom.
