//! Defines every question once: its Cypher, request, answer and text.
